package collector_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/test/standin"
)

const subscription = "/subscriptions/" + standin.Subscription

// memory is a collector.Store.
type memory struct {
	mu sync.Mutex
	model.Batch
	living []string
	broken error
}

func (m *memory) Add(_ context.Context, batch model.Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken == nil {
		m.Batch = joined(m.Batch, batch)
	}
	return m.broken
}

func (m *memory) Coverage(context.Context) ([]model.Coverage, error) {
	return slices.Clone(m.Batch.Coverage), nil
}
func (m *memory) Living(context.Context) ([]string, error) { return m.living, nil }

// rows counts the distinct events from a source.
func (m *memory) rows(source model.Source) int {
	distinct := map[string]bool{}
	for _, event := range m.Events {
		if event.Source == source {
			distinct[asJSON(event)] = true
		}
	}
	return len(distinct)
}

// site is a stand-in with the shop cluster, one write and one change record, an hour after them.
type site struct {
	*standin.Azure
	t        *testing.T
	store    memory
	options  collector.Options
	mu       sync.Mutex
	waits    []time.Duration
	warnings []string
}

func newSite(t *testing.T) *site {
	s := &site{Azure: standin.New(t), t: t}
	s.Edit(func(w *standin.World) {
		w.AddShop()
		w.Now, w.Rows, w.Changes, w.PageSize = monday.Add(time.Hour), slices.Clone(write), []standin.Change{change}, 2
	})
	s.options = collector.Options{
		Subscriptions: []string{standin.Subscription}, Workspaces: []string{standin.Workspace}, Since: monday.Add(-5 * time.Hour),
		ARMEndpoint: s.URL, LogsEndpoint: s.URL, Credential: s.Azure, Transport: s.Client(), Now: s.Now,
		NoClusterLogs: true, // they have tests of their own
		Warn:          func(text string) { s.warnings = append(s.warnings, text) },
		Sleep: func(_ context.Context, d time.Duration) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if d >= time.Second { // and not a pause while the clock is set
				s.waits = append(s.waits, d)
			}
			return nil
		},
	}
	return s
}

// collect returns a message for each source that failed.
func (s *site) collect() []string {
	s.t.Helper()
	outcome, err := collector.Collect(s.t.Context(), s.options, &s.store)
	if err != nil {
		s.t.Fatal(err)
	}
	var failures []string
	for _, reading := range outcome.Readings {
		if reading.Err != nil {
			failures = append(failures, fmt.Sprintf("%s: %v", reading, reading.Err))
		}
	}
	same(s.t, outcome.Incomplete(), len(failures)+outcome.Total().Rejected > 0)
	return failures
}

func (s *site) fault(fault func(http.ResponseWriter, standin.Request) bool) {
	s.Edit(func(w *standin.World) { w.Fault = fault })
}

// answer makes a service answer each request in one way.
func (s *site) answer(service standin.Service, body string) {
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		if r.Service == service {
			_, _ = io.WriteString(out, body)
		}
		return r.Service == service
	})
}

func (s *site) pass(d time.Duration) { s.Edit(func(w *standin.World) { w.Now = w.Now.Add(d) }) }

// covers reports whether the store covers all that was asked for and is older than the lag.
func (s *site) covers(feed model.Feed) bool {
	var covered []model.Interval
	for _, c := range s.store.Batch.Coverage {
		if c.Feed == feed {
			covered = append(covered, c.Interval)
		}
	}
	wanted := model.Interval{From: model.TimeOf(s.options.Since), To: model.TimeOf(s.Now()).Add(-model.Lag)}
	return len(wanted.Gaps(covered)) == 0
}

// read returns the names of the resources in snapshots, with a mark on those that are gone.
func (s *site) read() []string {
	var names []string
	for _, snapshot := range s.store.Snapshots {
		for _, read := range snapshot.Reads {
			names = append(names, arm.Name(read.Resource)+map[bool]string{true: " is gone"}[read.Body == nil])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
