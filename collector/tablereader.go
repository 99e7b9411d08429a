package collector

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"aksdrift/collector/internal/azure"
	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// tableReader reads one table of control-plane logs.
type tableReader struct {
	*run
	table   *logTable
	decoder decode.Decoder
	out     *batcher
	// stored has, by cluster, the times that need not be read.
	stored map[string][]model.Interval
	// first has the time of the first row by cluster and category, which is as in model.Coverage.Types. An empty answer
	// proves nothing about the time before: the log may have been off, or the table protected.
	first map[string]map[string]model.Time
}

func (r *run) newTableReader(table *logTable, out *batcher) *tableReader {
	t := &tableReader{run: r, table: table, out: out}
	t.stored, t.first = map[string][]model.Interval{}, map[string]map[string]model.Time{}
	for _, c := range r.coverageOf(table.feed, table.scope()) {
		if c.Types == model.AnyType || slices.Contains(table.categories, c.Types) {
			t.stored[c.Resource] = append(t.stored[c.Resource], c.Interval)
		}
	}
	return t
}

func (t *tableReader) windowsOf(cluster string) []model.Interval {
	return workspaceWindows.windows(t.run, t.stored[cluster])
}

// readAll asks once for all the clusters that lack the same times. One that is new to the store has its past read alone.
func (t *tableReader) readAll(ctx context.Context) error {
	dayBeforeGaps := func(id string) model.Time {
		return cmp.Or(lists.Last(t.windowsOf(id)).From, t.now).Midnight().Add(-day)
	}
	for _, clusters := range lists.GroupBy(t.table.clusters, dayBeforeGaps) {
		switch err := t.findFirstRows(ctx, clusters, dayBeforeGaps(clusters[0])); {
		case err == nil:
			t.skipTimeBeforeFirstRows(clusters)
		case !azure.TimedOut(err): // After a timeout, the newer rows that were found still tell.
			return err
		}
	}
	if lack := t.lack(); lack != "" {
		t.warn("%s: %s", t.table.title(), lack)
	}
	for _, clusters := range lists.GroupBy(t.table.clusters, func(id string) string { return fmt.Sprint(t.windowsOf(id)) }) {
		read := func(window model.Interval) error { return t.readWindow(ctx, clusters, window) }
		if err := readInHalves(t.windowsOf(clusters[0]), read); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableReader) findFirstRows(ctx context.Context, clusters []string, from model.Time) error {
	note := frame.Emit(func(record frame.Record) error {
		if row, ok := t.decoder.Origin(record); ok {
			if t.first[row.Resource] == nil {
				t.first[row.Resource] = map[string]model.Time{}
			}
			first, category := t.first[row.Resource], cmp.Or(row.Category, model.AnyType)
			first[category] = min(row.Time, cmp.Or(first[category], model.End))
		}
		return nil
	})
	return readInHalves([]model.Interval{{From: from, To: t.now}}, func(part model.Interval) error {
		return t.azure.FirstRows(ctx, t.table.guid, t.table.name, t.table.feed, clusters, part, note)
	})
}

// skipTimeBeforeFirstRows keeps each run from asking again for what is never covered. It leaves the clusters that are
// new to the store alike, so that they are read together.
func (t *tableReader) skipTimeBeforeFirstRows(clusters []string) {
	for _, id := range clusters {
		if t.stored[id] != nil && t.first[id] != nil {
			first := slices.Min(slices.Collect(maps.Values(t.first[id])))
			t.stored[id] = append(t.stored[id], model.Interval{From: model.Beginning, To: first})
		}
	}
}

// lack says which of the clusters have no row at all, or returns "".
func (t *tableReader) lack() string {
	silent := lists.Filter(t.table.clusters, func(id string) bool { return t.first[id] == nil })
	if len(silent) == 0 {
		return ""
	}
	return "it shows no recent row of " + clusterNames(silent) + ": the log is new or idle, or the table is protected"
}

// readWindow stores a window with its coverage.
func (t *tableReader) readWindow(ctx context.Context, clusters []string, window model.Interval) error {
	take := func(record frame.Record) error { return t.take(ctx, record) }
	if err := t.azure.ClusterLog(ctx, t.table.guid, t.table.name, t.table.feed, clusters, window, take); err != nil {
		return err
	}
	for _, cluster := range clusters {
		for category, first := range t.first[cluster] {
			if held := t.settled(model.Interval{From: max(window.From, first), To: window.To}); held.From < held.To {
				t.out.batch.Coverage = append(t.out.batch.Coverage, model.Coverage{
					Feed: t.table.feed, Scope: t.table.scope(), Types: category, Resource: cluster, Interval: held,
				})
			}
		}
	}
	return t.out.flush(ctx)
}

func (t *tableReader) take(ctx context.Context, record frame.Record) error {
	for _, item := range t.decoder.Decode(record) {
		if item.Err != nil {
			t.out.tally.Skipped++
			t.warn("%s: row %d of an answer: %v", t.table.title(), record.Row, item.Err)
		} else if err := t.out.add(ctx, item, ""); err != nil {
			return err
		}
	}
	return nil
}
