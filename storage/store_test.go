package storage_test

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aksdrift/audit"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/storage"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

// These tests and those of package audit are the conformance suite: each runs on both dialects.

var always = storage.Selection{Period: model.Interval{From: model.Beginning, To: model.End}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func open(t *testing.T, location string, write bool) *storage.Store {
	t.Helper()
	store, err := storage.Open(t.Context(), location, storage.Options{Write: write})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

// filled returns a store that has judged a batch, and its entries.
func filled(t *testing.T, location string, batch model.Batch) (*storage.Store, []model.Entry) {
	t.Helper()
	store := open(t, location, true)
	l := audit.New(store)
	must(t, l.Add(t.Context(), batch))
	_, err := l.Judge(t.Context())
	must(t, err)
	entries, err := store.Entries(t.Context(), always)
	must(t, err)
	return store, entries
}

func hours(from, to time.Duration) model.Interval {
	return model.Interval{From: scenario.Start.Add(from * time.Hour), To: scenario.Start.Add(to * time.Hour)}
}

func TestCoverageMergesOnlyWhatIsAlike(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		cover := func(filter string, i model.Interval) model.Coverage {
			return model.Coverage{Feed: model.FeedActivityLog, Scope: scenario.Subscription, Filter: filter, Interval: i}
		}
		store, _ := filled(t, newStore(), model.Batch{Coverage: []model.Coverage{
			cover("", hours(0, 1)), cover("", hours(2, 3)), cover("", hours(8, 9)), cover("rg", hours(3, 8)), cover("", hours(1, 2)),
		}})
		got, err := store.Coverage(t.Context())
		must(t, err)
		same(t, []model.Coverage{cover("", hours(0, 3)), cover("", hours(8, 9)), cover("rg", hours(3, 8))}, got)
	})
}

func TestRegularSnapshotsAreOneInterval(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		cover := func(i model.Interval) model.Coverage {
			return model.Coverage{Feed: model.FeedSnapshots, Scope: scenario.Subscription, Interval: i}
		}
		store, _ := filled(t, newStore(),
			model.Batch{Coverage: []model.Coverage{cover(hours(0, 0)), cover(hours(48, 48)), cover(hours(99, 99)), cover(hours(24, 24))}})
		got, err := store.Coverage(t.Context())
		must(t, err)
		same(t, []model.Coverage{cover(hours(0, 48)), cover(hours(99, 99))}, got)
	})
}

func TestAWriteWithNoRecordDependsOnWhatRecordsCover(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		var l scenario.Log
		for _, at := range []time.Duration{0, 2 * time.Hour, 3*time.Hour + 10*time.Minute, 5 * time.Hour} {
			l.Write(at, scenario.Write{Resource: scenario.Cluster})
		}
		l.Coverage = []model.Coverage{
			{Feed: model.FeedChanges, Scope: scenario.Subscription, Filter: "rg", Interval: hours(1, 3)},
			{Feed: model.FeedChanges, Scope: scenario.Subscription, Filter: "another", Interval: hours(0, 9)},
		}
		_, entries := filled(t, newStore(), l.Batch)
		var reasons []string
		for _, e := range entries {
			reasons = append(reasons, e.Reason)
		}
		same(t, []string{model.ReasonNoBody, model.ReasonNoChange, model.ReasonPending, model.ReasonNoBody}, reasons)
	})
}

func TestAFileOfRecordsCoversOnlyItsOwnResourcesAndACollectionItsOwnTypes(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		var l scenario.Log
		l.Write(time.Hour, scenario.Write{Resource: scenario.Cluster})
		l.Write(2*time.Hour, scenario.Write{Resource: scenario.Balancer})
		location := newStore()
		filled(t, location, l.Batch)
		filled(t, location, model.Batch{Coverage: []model.Coverage{
			{Feed: model.FeedFileChanges, Scope: scenario.Subscription,
				Resource: model.HistoryOf(scenario.Cluster), Interval: hours(0, 9)},
			{Feed: model.FeedFileChanges, Scope: scenario.Subscription, Interval: hours(0, 9)}, // As format 1 noted a file.
			{Feed: model.FeedChanges, Scope: scenario.Subscription, Types: arm.TypeRouteTable, Interval: hours(0, 9)},
		}})
		same(t, []string{model.ReasonNoChange, model.ReasonNoBody},
			table(t, location, "SELECT reason FROM aksdrift_entries ORDER BY time")[1:])
	})
}

func TestAWriterWaitsForADatabaseThatIsDownAtTheStart(t *testing.T) {
	server := pgtest.Start(t)
	must(t, server.Control("stop"))
	var met error
	store, err := storage.Open(t.Context(), server.URL, storage.Options{Write: true, Waiting: func(err error) {
		met = err
		must(t, server.Control("start"))
	}})
	must(t, err)
	must(t, store.Close())
	if met == nil || !strings.Contains(met.Error(), "refused") {
		t.Errorf("the writer met %v", met)
	}
}

func TestAClusterSeenLaterClaimsItsNodeGroupAndIdentity(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		var early, late scenario.Log
		early.Write(0, scenario.Write{Resource: scenario.Balancer, By: model.Caller{ID: "shop-identity"}})
		late.Read(time.Hour, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
		late.Write(2*time.Hour, scenario.Write{Resource: scenario.Cluster, Verb: "delete"})
		location := newStore()
		_, entries := filled(t, location, early.Batch)
		same(t, model.ActorApp, entries[0].Actor.Kind)

		store, entries := filled(t, location, late.Batch)
		same(t, model.Actor{ID: "shop-identity", Name: "identity of cluster shop", Kind: model.ActorCluster}, entries[0].Actor)
		histories, err := audit.Histories(t.Context(), store)
		must(t, err)
		same(t, 2, len(histories))
		for _, h := range histories {
			same(t, strings.ToLower(scenario.Cluster), h.Cluster)
		}
	})
}

func TestAnyTextIsStored(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		const awkward = "'); DROP TABLE entries; --\x00$1\xff"
		var l scenario.Log
		l.Read(0, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
		l.Write(time.Hour, scenario.Write{Resource: scenario.Cluster + "/agentPools/" + awkward,
			By: model.Caller{ID: awkward}, Correlation: awkward, Error: awkward})
		l.Read(2*time.Hour, scenario.Cluster, awkward,
			strings.Replace(scenario.Shop{Owner: "a\x00b"}.JSON(scenario.Cluster), "owner", `o\u0000`, 1))
		_, entries := filled(t, newStore(), l.Batch)
		same(t, 3, len(entries))
		same(t, "'); DROP TABLE entries; --\uFFFD$1\uFFFD", entries[1].Error)
		same(t, "a\x00b", entries[2].Changes[0].After.Text())
	})
}

func TestAJudgementOfOutdatedEvidenceIsRefused(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		var l scenario.Log
		l.Write(0, scenario.Write{Resource: scenario.Cluster})
		store := open(t, newStore(), true)
		_, err := store.Add(t.Context(), model.Batch{Events: l.Events[:1]})
		must(t, err)
		replay, err := store.LoadChanged(t.Context(), model.HistoryOf(scenario.Cluster))
		must(t, err)
		_, err = store.Add(t.Context(), l.Batch)
		must(t, err)
		update, _, err := store.Compare(t.Context(), replay, model.Judgement{})
		must(t, err)
		stale, err := store.Save(t.Context(), []*storage.Update{update})
		must(t, err)
		same(t, []string{replay.Key}, stale)
	})
}

func TestReadingCreatesNothing(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		location := newStore()
		for range 2 {
			if _, err := storage.Open(t.Context(), location, storage.Options{}); !errors.Is(err, storage.ErrNoStore) {
				t.Errorf("got %v, want ErrNoStore", err)
			}
		}
		if _, err := os.Stat(location); err == nil {
			t.Error("a file was made")
		}
	})
}

func TestReadingNeedsOnlySelect(t *testing.T) {
	location, role := pgtest.URL(t), "reader_"+strings.ToLower(rand.Text())
	l, _, _ := scenario.Random(1, false)
	_, want := filled(t, location, l.Batch)
	must(t,
		pgtest.Exec(location, "CREATE ROLE "+role+" LOGIN PASSWORD 'test'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO "+role))
	defer func() { must(t, pgtest.Exec(location, "DROP OWNED BY "+role+"; DROP ROLE "+role)) }()
	address, err := url.Parse(location)
	must(t, err)
	address.User = url.UserPassword(role, "test")
	store := open(t, address.String(), false)
	got, err := store.Entries(t.Context(), always)
	must(t, err)
	same(t, len(want), len(got))
	must(t, store.Export(t.Context(), func(model.Batch) error { return nil }))
}

func TestErrorsNameTheDatabaseWithoutItsPassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()
	host, junk := listener.Addr().String(), filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(junk, []byte(strings.Repeat("not a database\n", 99)), 0o600))
	for location, want := range map[string]string{
		"postgres://me:hunter2@" + host + "/drift":                  "postgres://me@" + host + "/drift",
		"postgres://me@" + host + "/drift?password=hunter2":         "postgres://me@" + host + "/drift",
		"postgres://me:hunter2@" + host + "/drift?sslmode=possibly": "sslmode",
		"postgres://me:hunter2%@" + host + "/drift":                 "percent-encode",
		"postgres://me:1/hunter2@" + host + "/drift":                "percent-encode",
		"postgres://me:1?hunter2@" + host + "/drift":                "percent-encode",
		"host=db password=hunter2":                                  "postgres://",
		junk:                                                        "not a database",
	} {
		_, err := storage.Open(t.Context(), location, storage.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want it to say %q and no password", location, err, want)
		}
	}
}

func TestATokenIsThePasswordOnlyOverVerifiedTLS(t *testing.T) {
	server := pgtest.Start(t)
	asked := 0
	options := storage.Options{Write: true, Password: func(context.Context) (string, error) { asked++; return "token", nil }}
	options.Waiting = func(err error) { t.Fatalf("waited for a fault that does not pass: %v", err) }
	if _, err := storage.Open(t.Context(), server.URL, options); err == nil || !strings.Contains(err.Error(), "TLS") {
		t.Fatalf("without TLS: got %v", err)
	}
	location := server.RequireTLSAndPassword(t, "token")
	if _, err := storage.Open(t.Context(), server.URL, options); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Fatalf("with an unknown certificate: got %v", err)
	}
	asked = 0
	store, err := storage.Open(t.Context(), location, options)
	must(t, err)
	must(t, store.Close())
	if asked == 0 {
		t.Error("no token was asked for")
	}
}
