package collector_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/test/standin"
)

func TestCollectReadsEverySource(t *testing.T) {
	s := newSite(t)
	mentions(t, s.collect())

	slices.SortFunc(s.store.Events, func(a, b model.Event) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Time, b.Time))
	})
	same(t, s.store.Events, slices.Concat(wantedEvents(model.FromAPI), wantedEvents(model.FromWorkspace)))
	same(t, s.store.Records, importText(t, change.Row()).Records)
	same(t, s.read(), []string{"kubernetes", "shop"})

	now := model.TimeOf(s.Now())
	lagged := model.Interval{From: model.TimeOf(s.options.Since), To: now.Add(-model.Lag)}
	slices.SortFunc(s.store.Batch.Coverage, func(a, b model.Coverage) int { return cmp.Compare(a.Feed, b.Feed) })
	for i, c := range s.store.Batch.Coverage {
		same(t, c.CoversTypes(arm.TypeCluster), true)
		same(t, c.Types == model.AnyType, c.Feed.GivesEvents())
		s.store.Batch.Coverage[i].Types = ""
	}
	same(t, s.store.Batch.Coverage, []model.Coverage{
		{Feed: model.FeedActivityLog, Scope: subscription, Interval: lagged},
		{Feed: model.FeedChanges, Scope: subscription, Interval: lagged},
		{Feed: model.FeedSnapshots, Scope: subscription, Interval: model.Interval{From: now, To: now}},
		{Feed: model.FeedWorkspace, Scope: "/workspaces/" + standin.Workspace, Resource: subscription, Interval: lagged},
	})
	same(t, s.SignIns(), 2) // one token for Resource Manager and one for the workspace
	same(t, s.Requests(standin.LogAnalytics)[0].Header.Get("Cache-Control"), "no-cache")
	for _, request := range s.Requests(standin.Resources) {
		same(t, request.Method, http.MethodGet)
	}
}

func TestNextRunResumesAndFindsLateRows(t *testing.T) {
	s := newSite(t)
	hour := standin.Write(monday.Add(20*time.Minute), standin.Pool, "")[0]
	days := standin.Write(monday.Add(-30*time.Hour), standin.Pool, "")[0]
	hour.Delay, days.Delay = time.Hour, 32*time.Hour
	s.Edit(func(w *standin.World) { w.Rows = append(w.Rows, hour, days, write[0]) })
	mentions(t, s.collect())
	same(t, []int{s.store.rows(model.FromAPI), s.store.rows(model.FromWorkspace)}, []int{3, 3})

	s.pass(2 * time.Hour)
	mentions(t, s.collect())
	same(t, []int{s.store.rows(model.FromAPI), s.store.rows(model.FromWorkspace)}, []int{4, 5})
	requests := s.Requests(standin.ActivityLog)
	same(t, requests[len(requests)-1].Query, "eventTimestamp ge '2026-03-16T08:10:00Z' and eventTimestamp le '2026-03-16T11:30:00Z'")
}

func TestWhatWasReadForFewerTypesIsReadAgain(t *testing.T) {
	for types, wantRows := range map[string]int{"": 3, arm.TypeCluster: 3, model.AnyType: 0} {
		s := newSite(t)
		s.pass(5 * time.Hour)
		read := model.Interval{From: model.TimeOf(s.options.Since), To: model.TimeOf(s.Now())}
		s.store.Batch.Coverage = []model.Coverage{{Feed: model.FeedActivityLog, Scope: subscription, Types: types, Interval: read}}
		mentions(t, s.collect())
		same(t, s.store.rows(model.FromAPI), wantRows)
	}
}

func TestCoverageStopsWhereAzureForgets(t *testing.T) {
	s := newSite(t)
	s.options.Workspaces, s.options.Since = nil, monday.AddDate(-1, 0, 0)
	mentions(t, s.collect())
	oldest := map[model.Feed]int{}
	for _, c := range s.store.Batch.Coverage {
		oldest[c.Feed] = max(oldest[c.Feed], int(s.Now().Sub(c.From.UTC()).Hours()/24))
	}
	same(t, oldest, map[model.Feed]int{model.FeedActivityLog: 89, model.FeedChanges: 14, model.FeedSnapshots: 0})
}

func TestPartialAnswerIsSplit(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) { w.Rows, w.RowLimit = manyWrites(10), 4 })
	mentions(t, s.collect())
	same(t, s.store.rows(model.FromWorkspace), 30)
	same(t, s.covers(model.FeedWorkspace), true)
}

func TestAnswerThatStaysPartialIsAFailure(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) { w.RowLimit = 0 })
	mentions(t, s.collect(), "only some of its rows: EngineError: E_QUERY_RESULT_SET_TOO_LARGE")
	same(t, s.covers(model.FeedWorkspace), false)
}

func TestEmptyWorkspaceIsNoFailure(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) { w.Rows = nil })
	mentions(t, s.collect())
	mentions(t, s.warnings, "covers no subscription")
	same(t, s.filters(model.FeedWorkspace), nil)
}

func TestBrokenAnswerCoversNothing(t *testing.T) {
	table := standin.QueryResult(write)
	for name, test := range map[string]struct {
		service    standin.Service
		feed       model.Feed
		body, want string
	}{
		"an empty 200":    {standin.LogAnalytics, model.FeedWorkspace, "", "empty or cut short"},
		"a cut table":     {standin.LogAnalytics, model.FeedWorkspace, table[:len(table)-2], "empty or cut short"},
		"a proxy's page":  {standin.ActivityLog, model.FeedActivityLog, "<html>Sign in</html>", "not a list of records"},
		"a cut result":    {standin.ResourceGraph, model.FeedChanges, `{"data":[],"resultTruncated":"true"}`, "only some of its rows"},
		"pages in a ring": {standin.ResourceGraph, model.FeedChanges, `{"data":[],"$skipToken":"1"}`, "lead back"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.answer(test.service, test.body)
			mentions(t, s.collect(), test.want)
			same(t, slices.ContainsFunc(s.store.Batch.Coverage, func(c model.Coverage) bool { return c.Feed == test.feed }), false)
		})
	}
}

func TestOddRowCostsOnlyItself(t *testing.T) {
	s := newSite(t)
	withObject := strings.Replace(write[0].REST(), `"properties":{`, `"properties":{"policies":{"a":1},`, 1)
	s.answer(standin.ActivityLog, `{"value":[{"eventTimestamp":"soon"},`+withObject+`]}`)
	mentions(t, s.collect())
	mentions(t, s.warnings, `row 1 of a page: "soon" is not a date`)
	same(t, s.store.rows(model.FromAPI), 1)
}

func TestThrottlingIsWaitedOut(t *testing.T) {
	s := newSite(t)
	headers := map[standin.Service]http.Header{
		standin.LogAnalytics:  {"Retry-After": {"90"}},
		standin.ActivityLog:   {},
		standin.ResourceGraph: {"X-Ms-User-Quota-Remaining": {"0"}, "X-Ms-User-Quota-Resets-After": {"00:00:04"}},
	}
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		header, first := headers[r.Service]
		delete(headers, r.Service)
		maps.Copy(out.Header(), header)
		return first && standin.Refuse(out, http.StatusTooManyRequests, "RateLimiting")
	})
	mentions(t, s.collect())
	same(t, slices.Sorted(slices.Values(s.waits)), []time.Duration{time.Second, 4 * time.Second, 90 * time.Second})
	same(t, []int{s.store.rows(model.FromAPI), s.store.rows(model.FromWorkspace), len(s.store.Records)}, []int{3, 3, 1})
}

func TestEndlessThrottlingIsAFailure(t *testing.T) {
	s := newSite(t)
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		return r.Service == standin.LogAnalytics && standin.Refuse(out, http.StatusTooManyRequests, "ThrottledError")
	})
	mentions(t, s.collect(), "429 Too Many Requests: ThrottledError")
}

func TestResourceGraphIsPagedWithinItsQuota(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) { w.Changes = slices.Repeat(w.Changes, 5) })
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		out.Header().Set("x-ms-user-quota-remaining", fmt.Sprint(r.Skip))
		out.Header().Set("x-ms-user-quota-resets-after", "00:00:03")
		return false
	})
	mentions(t, s.collect())
	same(t, len(s.store.Records), 5)
	same(t, s.waits, []time.Duration{3 * time.Second})
}

func TestFailedPageIsReadAgainNextTime(t *testing.T) {
	s := newSite(t)
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		out.Header().Set("Retry-After-Ms", "1")
		return r.Service == standin.ActivityLog && r.Skip > 0 &&
			standin.Refuse(out, http.StatusInternalServerError, "InternalServerError")
	})
	mentions(t, s.collect(), "activity-log of "+subscription+": reading from 2026-03-16T03:30:00Z: Azure answered 500")
	same(t, []bool{s.covers(model.FeedActivityLog), s.covers(model.FeedChanges)}, []bool{false, true})
	same(t, s.store.rows(model.FromAPI), 2)

	s.fault(nil)
	s.pass(5 * time.Hour)
	mentions(t, s.collect())
	same(t, s.store.rows(model.FromAPI), 3)
}

func TestRefusalNamesRoleAndScope(t *testing.T) {
	for service, want := range map[standin.Service]string{
		standin.ActivityLog:   "the Reader role (Microsoft.Insights/eventtypes/values/read) is missing on " + subscription,
		standin.ResourceGraph: "the Reader role (Microsoft.Resources/changes/read) is missing on " + subscription,
		standin.LogAnalytics:  "is missing on the workspace " + standin.Workspace,
	} {
		s := newSite(t)
		s.fault(func(out http.ResponseWriter, r standin.Request) bool {
			return r.Service == service && standin.Refuse(out, http.StatusForbidden, "AuthorizationFailed")
		})
		mentions(t, s.collect(), want)
		same(t, s.read(), []string{"kubernetes", "shop"})
	}
}

func TestTokenGoesToNoOtherOrigin(t *testing.T) {
	s, other := newSite(t), standin.New(t)
	s.answer(standin.ActivityLog, `{"value":[],"nextLink":"`+other.URL+`/next"}`)
	mentions(t, s.collect(), "the token is sent only to "+s.URL)
	same(t, other.Requests(standin.Resources), nil)
}

func TestStoreFailureStopsTheRun(t *testing.T) {
	s := newSite(t)
	s.store.broken = errors.New("the disk is full")
	if _, err := collector.Collect(t.Context(), s.options, &s.store); !errors.Is(err, s.store.broken) {
		t.Errorf("got %v", err)
	}
}

func TestLastSuccessOutlivesAFailure(t *testing.T) {
	s := newSite(t)
	mentions(t, s.collect())
	succeeded := model.TimeOf(s.Now())
	s.pass(time.Hour)
	s.fault(func(out http.ResponseWriter, _ standin.Request) bool {
		return standin.Refuse(out, http.StatusBadRequest, "BadRequest")
	})
	outcome, _ := collector.Collect(t.Context(), s.options, &s.store)
	same(t, len(outcome.Readings), 4)
	for _, reading := range outcome.Readings {
		if reading.Err == nil || reading.LastSuccess != succeeded {
			t.Errorf("%s: last success at %s, error %v", reading, reading.LastSuccess, reading.Err)
		}
	}
}

func TestWrongOptionsAskNothingOfAzure(t *testing.T) {
	for want, spoil := range map[string]func(*collector.Options){
		"public, usgov or china": func(o *collector.Options) { o.Cloud = "mars" },
		"https://HOST": func(o *collector.Options) {
			o.ARMEndpoint = strings.Replace(o.ARMEndpoint, "https",
				"http", 1)
		},
		"not the ID of a subscription":     func(o *collector.Options) { o.Subscriptions = []string{"Pay As You Go"} },
		"customerId":                       func(o *collector.Options) { o.Workspaces = []string{subscription + "/workspaces/main"} },
		"not the name of a resource group": func(o *collector.Options) { o.ResourceGroups = []string{`x" or true or "`} },
	} {
		s := newSite(t)
		spoil(&s.options)
		_, err := collector.Collect(t.Context(), s.options, &s.store)
		mentions(t, []string{fmt.Sprint(err)}, want)
		same(t, s.SignIns(), 0)
	}
}
