package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"aksdrift/audit/judge"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/storage"
)

// addEvidence gives an explanation its entry's candidates, rows, reads, records and two sides.
func (q *reading) addEvidence(ctx context.Context, x *reports.Explanation, history model.History) error {
	e := x.Entry.Entry
	if len(e.Candidates) > 0 {
		candidates, err := q.entries(ctx, storage.Selection{IDs: e.Candidates})
		if err != nil {
			return err
		}
		x.Candidates = lists.Map(candidates, func(c reports.Entry) model.Entry { return c.Entry })
	}
	x.Pruned = e.Time < history.PrunedUntil
	if x.Pruned {
		return nil
	}
	var evidence model.Evidence
	var before, after *document
	// The first reach is enough to group the rows as judging did. The document before may be much older.
	for _, reach := range []time.Duration{model.Reach, 30 * day, 10 * 365 * day} {
		var err error
		period := model.Interval{From: e.Time.Midnight().Add(-reach), To: e.End.Add(model.Reach)}
		if evidence, err = q.Store.Evidence(ctx, model.HistoryOf(e.Resource), period); err != nil {
			return err
		}
		x.Rows, x.Records = judge.SourcesOf(e, evidence)
		before, after = sides(e, x.Rows, evidence)
		if before != nil || !isCompared(e) {
			break
		}
	}
	x.Reads = readsAround(e, evidence.Snapshots)
	if !isCompared(e) {
		return nil
	}
	return q.addSides(ctx, x, before, after, evidence)
}

func isCompared(e model.Entry) bool { return e.Verdict == model.NoOp || e.Verdict == model.Changed }

// document is a response or a read, with the row that it came in if it is a response.
type document struct {
	time       model.Time
	resource   string
	apiVersion string
	body       *diffing.Body
	row        *model.Event
}

// sides returns the last document of an entry's resource before it, and its own response or else the next read.
func sides(e model.Entry, rows []model.Event, evidence model.Evidence) (before, after *document) {
	var documents []document
	for i, row := range evidence.Events {
		if row.Response != nil && row.Status != model.Refused {
			documents = append(documents, document{row.Time, row.Resource, row.APIVersion, row.Response, &evidence.Events[i]})
		}
	}
	for _, s := range evidence.Snapshots {
		for _, read := range s.Reads {
			if read.Body != nil {
				documents = append(documents, document{s.Time, read.Resource, s.APIVersion, read.Body, nil})
			}
		}
	}
	slices.SortStableFunc(documents, func(a, b document) int { return int(a.time - b.time) })
	scope := diffing.PathOf(e.Resource)
	for i, d := range documents {
		own := d.row != nil && slices.ContainsFunc(rows, func(row model.Event) bool { return row.Digest() == d.row.Digest() })
		switch {
		case !scope.Within(diffing.PathOf(d.resource)):
		case own:
			after = &documents[i]
		case d.time < e.Time:
			before = &documents[i]
		case after == nil && d.time >= e.End:
			after = &documents[i]
		}
	}
	return before, after
}

func (q *reading) addSides(
	ctx context.Context, x *reports.Explanation, before, after *document, evidence model.Evidence,
) (err error) {
	var states [2]*diffing.State
	if x.Before, states[0], err = q.side(ctx, before, evidence); err != nil {
		return err
	}
	if x.After, states[1], err = q.side(ctx, after, evidence); err != nil {
		return err
	}
	if states[0] == nil || states[1] == nil {
		return nil
	}
	for _, reason := range x.Entry.Suppressed {
		was, is := states[0].Get(reason.Path), states[1].Get(reason.Path)
		if reason.Reason != diffing.Volatile && was.String() != is.String() {
			x.Ignored = append(x.Ignored, reports.Difference{Reason: reason, Before: was, After: is})
		}
	}
	return nil
}

// side says where a document came from, and parses it. The state is nil for one that cannot be read.
func (q *reading) side(ctx context.Context, d *document, evidence model.Evidence) (*reports.Side, *diffing.State, error) {
	if d == nil {
		return nil, nil, nil
	}
	side := &reports.Side{Time: d.time, APIVersion: d.apiVersion}
	if d.row != nil {
		sel := storage.Selection{Period: model.Interval{From: d.time.Add(-model.Reach), To: d.time}, Histories: []string{evidence.Key}}
		sel.Correlation = d.row.Correlation
		writes, err := q.entries(ctx, sel)
		if err != nil {
			return nil, nil, err
		}
		write := lists.Last(lists.Filter(writes, func(e reports.Entry) bool {
			return e.Kind == model.KindWrite && strings.EqualFold(e.Resource, d.resource)
		}))
		side.Entry, side.Actor, side.APIVersion = write.ID, &write.Actor, cmp.Or(d.apiVersion, write.APIVersion)
	}
	body, err := evidence.Body(d.body.Key)
	if body == nil || err != nil {
		return side, nil, err
	}
	state, _ := diffing.Parse(d.resource, body.Data,
		diffing.View{APIVersion: side.APIVersion}) // The verdict says why it cannot be read.
	return side, state, nil
}

// readsAround returns the last read before an entry, those during it, and the first from its end on.
func readsAround(e model.Entry, snapshots []model.Snapshot) []reports.Read {
	var reads []reports.Read
	for _, s := range snapshots {
		if s.Time < e.Time {
			reads = nil
		}
		for _, read := range s.Reads {
			reads = append(reads, reports.Read{Time: s.Time, Resource: read.Resource, APIVersion: s.APIVersion, Gone: read.Body == nil})
		}
		if s.Time >= e.End {
			break
		}
	}
	return reads
}
