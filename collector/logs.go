package collector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aksdrift/collector/internal/azure"
	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

const (
	day          = 24 * time.Hour
	defaultReach = 14 * day
	// shortestWindow is where the splitting of partial answers ends.
	shortestWindow = time.Second
)

// logSource is a source that is read by time.
type logSource struct {
	feed  model.Feed
	fetch func(c *azure.Client, ctx context.Context, id string, w azure.Window, emit frame.Emit) error
	// types returns those that fetch asks for, as in model.Coverage.
	types func() string
	// retention is the farthest back that Azure can be asked for it.
	retention time.Duration
	// overlap is read again before a gap, for rows that came later than model.Lag.
	overlap time.Duration
	// step is the longest window, and so the most that a failure can cost.
	step time.Duration
}

var (
	activityLogSource = subscriptionLog{logSource{
		feed: model.FeedActivityLog, fetch: (*azure.Client).ActivityLog, types: anyType,
		// The API refuses a start that has grown older than 90 days while the run went on.
		retention: 89 * day, overlap: time.Hour, step: day,
	}}
	changesSource = subscriptionLog{logSource{
		feed: model.FeedChanges, fetch: (*azure.Client).Changes, types: recordedTypes,
		retention: 14 * day, overlap: time.Hour, step: 15 * day,
	}}
	workspaceSource = workspaceLog{logSource{
		feed: model.FeedWorkspace, fetch: (*azure.Client).Workspace, types: anyType,
		// A workspace is read by time of ingestion, which a late row does not upset.
		retention: 730 * day, overlap: 10 * time.Minute, step: day,
	}}
)

func anyType() string { return model.AnyType }

func recordedTypes() string { return strings.Join(azure.RecordedTypes(), " ") }

// subscriptionLog is a log that each subscription has.
type subscriptionLog struct{ logSource }

func (l subscriptionLog) plan(r *run) []Reading {
	var readings []Reading
	for _, s := range r.surveys {
		for _, group := range s.groups {
			readings = append(readings, Reading{Feed: l.feed, Scope: s.scope(), Filter: group, Err: s.missingRole(group)})
		}
	}
	return readings
}

// workspaceLog is the copy of the Activity Log that a workspace has.
type workspaceLog struct{ logSource }

func (l workspaceLog) plan(r *run) []Reading {
	var readings []Reading
	for _, workspace := range r.options.Workspaces {
		for _, group := range r.workspaceGroups {
			readings = append(readings, Reading{Feed: l.feed, Scope: "/workspaces/" + workspace, Filter: group})
		}
	}
	return readings
}

func (l logSource) read(ctx context.Context, r *run, reading Reading, out *batcher) error {
	reader := &logReader{run: r, log: l, reading: reading, decoder: decode.Decoder{Cleaner: &r.cleaner}, out: out}
	for _, window := range l.windows(r.since(), r.now, r.covered(reading, l.types())) {
		if err := reader.readWindow(ctx, window); err != nil {
			return err
		}
	}
	return nil
}

// try reads the last second of a log, to see whether that is allowed.
func (l logSource) try(ctx context.Context, r *run, id, group string) error {
	window := azure.Window{Interval: model.Interval{From: r.now.Add(-time.Second), To: r.now}, Group: group}
	return l.fetch(r.azure, ctx, id, window, func(frame.Record) error { return nil })
}

// windows returns what to read so that covered reaches from since to now, oldest first.
func (l logSource) windows(since, now model.Time, covered []model.Interval) []model.Interval {
	oldest := now.Add(-l.retention)
	wanted := model.Interval{From: max(since, oldest), To: now}
	var windows []model.Interval
	for _, gap := range wanted.Gaps(covered) {
		if gap.From > wanted.From {
			gap.From = max(gap.From.Add(-l.overlap), oldest)
		}
		for from := gap.From; from < gap.To; from = from.Add(l.step) {
			windows = append(windows, model.Interval{From: from, To: min(from.Add(l.step), gap.To)})
		}
	}
	return windows
}

// logReader makes one reading of a log.
type logReader struct {
	*run
	log     logSource
	reading Reading
	decoder decode.Decoder
	out     *batcher
}

// readWindow stores a window with its coverage, in halves if it comes back partial.
func (l *logReader) readWindow(ctx context.Context, window model.Interval) error {
	take := func(record frame.Record) error { return l.take(ctx, record) }
	err := l.log.fetch(l.azure, ctx, arm.Name(l.reading.Scope), azure.Window{Interval: window, Group: l.reading.Filter}, take)
	switch {
	case errors.Is(err, azure.ErrPartial) && window.To.Sub(window.From) > shortestWindow:
		middle := window.From + (window.To-window.From)/2
		if err := l.readWindow(ctx, model.Interval{From: window.From, To: middle}); err != nil {
			return err
		}
		return l.readWindow(ctx, model.Interval{From: middle, To: window.To})
	case err != nil:
		return fmt.Errorf("reading from %s: %w", window.From.UTC().Format(time.RFC3339), err)
	}
	window.To = min(window.To, l.now.Add(-model.Lag))
	if window.From < window.To {
		l.out.cover(l.reading, l.log.types(), window)
	}
	return l.out.flush(ctx)
}

// take rejects a row that cannot be read and goes on, since it would be no better next time.
func (l *logReader) take(ctx context.Context, record frame.Record) error {
	for _, item := range l.decoder.Decode(record) {
		if item.Err != nil {
			l.out.tally.Rejected++
			l.warn("%s: row %d of a page: %v", l.reading, record.Row, item.Err)
		} else if item.Event != nil && l.isUnrelated(item.Resource) {
			l.out.tally.Skipped++
		} else if err := l.out.add(ctx, item, ""); err != nil {
			return err
		}
	}
	return nil
}
