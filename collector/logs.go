package collector

import (
	"context"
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
)

// logSource is a source that is read by time.
type logSource struct {
	feed  model.Feed
	fetch func(c *azure.Client, ctx context.Context, id string, w azure.Window, emit frame.Emit) error
	// types returns those that fetch asks for, as in model.Coverage.
	types func() string
	windowing
}

var (
	activityLogSource = subscriptionLog{logSource{
		feed: model.FeedActivityLog, fetch: (*azure.Client).ActivityLog, types: anyType,
		// The API refuses a start that has grown older than 90 days while the run went on.
		windowing: windowing{retention: 89 * day, overlap: time.Hour, step: day},
	}}
	changesSource = subscriptionLog{logSource{
		feed: model.FeedChanges, fetch: (*azure.Client).Changes, types: recordedTypes,
		windowing: windowing{retention: 14 * day, overlap: time.Hour, step: 15 * day},
	}}
	workspaceSource = workspaceLog{logSource{
		feed: model.FeedWorkspace, fetch: (*azure.Client).Workspace, types: anyType,
		windowing: workspaceWindows,
	}}
)

// workspaceWindows go by time of ingestion, which a late row does not upset.
var workspaceWindows = windowing{retention: 730 * day, overlap: 10 * time.Minute, step: day}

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

func (l subscriptionLog) read(ctx context.Context, r *run, reading Reading, out *batcher) error {
	return l.newReader(r, reading, out).readAll(ctx, func(window model.Interval) { out.cover(reading, l.types(), window) })
}

// try reads the last second of a log, to see whether that is allowed.
func (l logSource) try(ctx context.Context, r *run, id, group string) error {
	window := azure.Window{Interval: model.Interval{From: r.now.Add(-time.Second), To: r.now}, Group: group}
	return l.fetch(r.azure, ctx, id, window, func(frame.Record) error { return nil })
}

// logReader makes one reading of a log.
type logReader struct {
	*run
	log     logSource
	reading Reading
	decoder decode.Decoder
	out     *batcher
	// saw hears of each row's resource.
	saw func(resource string)
}

func (l logSource) newReader(r *run, reading Reading, out *batcher) *logReader {
	return &logReader{run: r, log: l, reading: reading, decoder: decode.Decoder{Cleaner: &r.cleaner}, out: out, saw: func(string) {}}
}

// readAll stores each window with the coverage that cover adds for it.
func (l *logReader) readAll(ctx context.Context, cover func(model.Interval)) error {
	take := func(record frame.Record) error { return l.take(ctx, record) }
	return readInHalves(l.log.windows(l.run, l.covered(l.reading, l.log.types())), func(window model.Interval) error {
		asked := azure.Window{Interval: window, Group: l.reading.Filter}
		if err := l.log.fetch(l.azure, ctx, arm.Name(l.reading.Scope), asked, take); err != nil {
			return fmt.Errorf("reading from %s: %w", window.From.UTC().Format(time.RFC3339), err)
		}
		if window = l.settled(window); window.From < window.To {
			cover(window)
		}
		return l.out.flush(ctx)
	})
}

// take rejects a row that cannot be read and goes on, since it would be no better next time.
func (l *logReader) take(ctx context.Context, record frame.Record) error {
	for _, item := range l.decoder.Decode(record) {
		l.saw(item.Resource)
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
