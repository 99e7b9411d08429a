package collector

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"aksdrift/audit"
	"aksdrift/collector/internal/azure"
	"aksdrift/diffing"
)

// Store is where a collection resumes from and goes to. Add is called from several goroutines.
type Store interface {
	Add(context.Context, audit.Batch) error
	Coverage(context.Context) ([]audit.Coverage, error)
	// Living returns the lower-cased IDs of the top-level resources that are believed to exist.
	Living(context.Context) ([]string, error)
}

// Reading tells what was read from one feed for one scope and filter, which are as in audit.Coverage.
type Reading struct {
	Feed          audit.Feed
	Scope, Filter string
	Tally         Tally
	// Err is why the reading stopped or left something out. What it had read is stored.
	Err error
	// LastSuccess is the time up to which this or an earlier run has read the source, or 0.
	LastSuccess audit.Time
}

// String names the source.
func (r Reading) String() string {
	if r.Filter == "" {
		return fmt.Sprintf("%s of %s", r.Feed, r.Scope)
	}
	return fmt.Sprintf("%s of %s, resource group %s", r.Feed, r.Scope, r.Filter)
}

// Outcome tells how a collection went.
type Outcome struct {
	Readings []Reading
}

// Total adds up the readings.
func (o Outcome) Total() Tally {
	var total Tally
	for _, reading := range o.Readings {
		total.add(reading.Tally)
	}
	return total
}

// Incomplete reports whether a source failed or a record was rejected.
func (o Outcome) Incomplete() bool {
	return slices.ContainsFunc(o.Readings, func(r Reading) bool { return r.Err != nil || r.Tally.Rejected > 0 })
}

// sideBySide is how many readings of one feed run at once. A workspace allows a caller five queries.
const sideBySide = 4

// task is a reading to be made. One that is known to lack a role has its Err already: a role on a single
// resource may still let it read something.
type task struct {
	Reading
	read func(context.Context, *batcher) error
}

// run is one collection.
type run struct {
	options Options
	azure   *azure.Client
	store   Store
	cleaner diffing.Cleaner
	now     audit.Time
	living  []string

	mu       sync.Mutex
	coverage []audit.Coverage
	readings []Reading
}

// Collect reads what store lacks from Azure. A source that fails is told of in the Outcome and leaves the others
// running. The error is for what stops all of them: wrong options, no sign-in, the store's failure or the end of ctx.
// Coverage is stored with or after the evidence that it stands for, so the next run reads whatever this one missed.
func Collect(ctx context.Context, options Options, store Store) (Outcome, error) {
	r, err := newRun(options)
	if err != nil {
		return Outcome{}, err
	}
	r.store = store
	if r.coverage, err = store.Coverage(ctx); err != nil {
		return Outcome{}, err
	}
	if r.living, err = store.Living(ctx); err != nil {
		return Outcome{}, err
	}
	tasks, err := r.plan(ctx)
	if err != nil {
		return Outcome{}, err
	}
	err = r.perform(ctx, tasks)
	return r.outcome(), err
}

func newRun(options Options) (*run, error) {
	options, err := options.normalised()
	if err != nil {
		return nil, err
	}
	client, err := azure.New(options.connection())
	return &run{options: options, azure: client, now: audit.TimeOf(options.Now())}, err
}

func (r *run) perform(ctx context.Context, tasks []task) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sink := func(ctx context.Context, batch audit.Batch) error {
		if err := r.store.Add(ctx, batch); err != nil {
			stop(err)
			return err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.coverage = append(r.coverage, batch.Coverage...)
		return nil
	}
	byFeed := map[audit.Feed][]task{}
	for _, t := range tasks {
		byFeed[t.Feed] = append(byFeed[t.Feed], t)
	}
	var feeds sync.WaitGroup
	for _, ofFeed := range byFeed {
		feeds.Go(func() {
			inParallel(ofFeed, func(t task) {
				out := &batcher{sink: t.Tally.counting(sink), coversNothing: t.Err != nil}
				// What was read before a failure is stored too.
				t.Err = cmp.Or(t.Err, t.read(ctx, out), out.flush(ctx))
				t.Tally.add(out.tally)
				r.finish(ctx, t.Reading, len(tasks))
			})
		})
	}
	feeds.Wait()
	return context.Cause(ctx)
}

func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // nothing returns an error
}

func (r *run) finish(ctx context.Context, reading Reading, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readings = append(r.readings, reading)
	if r.options.Progress != nil && ctx.Err() == nil {
		r.options.Progress(reading, len(r.readings), total)
	}
}

func (r *run) warn(format string, arguments ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options.Warn != nil {
		r.options.Warn(fmt.Sprintf(format, arguments...))
	}
}

// covered returns the intervals that are stored for a source. A wider reading covers a narrower one.
func (r *run) covered(source Reading) []audit.Interval {
	r.mu.Lock()
	defer r.mu.Unlock()
	var intervals []audit.Interval
	for _, c := range r.coverage {
		// One reading takes the snapshots of all groups.
		if c.Feed == source.Feed && c.Scope == source.Scope && (c.Filter == "" || c.Filter == source.Filter || c.Feed == audit.FeedSnapshots) {
			intervals = append(intervals, c.Interval)
		}
	}
	return intervals
}

func (r *run) outcome() Outcome {
	readings := r.readings
	for i, reading := range readings {
		for _, interval := range r.covered(reading) {
			if reading.Feed != audit.FeedSnapshots {
				interval.To = interval.To.Add(audit.Lag)
			}
			readings[i].LastSuccess = max(readings[i].LastSuccess, interval.To)
		}
	}
	slices.SortFunc(readings, func(a, b Reading) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Feed, b.Feed), cmp.Compare(a.Filter, b.Filter))
	})
	return Outcome{readings}
}
