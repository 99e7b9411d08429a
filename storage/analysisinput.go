package storage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/findings"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// AnalysisInput is what an analysis needs, as the store held it at one moment.
type AnalysisInput struct {
	analysis.Input

	of      Analysis
	entries []AnnotatedEntry
	// summarised tells that Hits has summaries in the place of the hits that they replaced, if there are any.
	summarised bool
	// failed is the first error in loading a request, which the analysis itself has no way to return.
	failed error
}

// Err returns the error, if any, that loading a request met while the input was in use.
func (in *AnalysisInput) Err() error { return in.failed }

// LoadDueAnalysis returns as much of one of DueAnalyses as its changed entries may bear on.
func (s *Store) LoadDueAnalysis(ctx context.Context, a Analysis) (in *AnalysisInput, err error) {
	err = s.read(ctx, func(q *session) {
		// With no entry changed, a state or an acknowledgement has; the findings of the latest entries are then made anew.
		from := min(a.dirtyFrom, q.lastEntryTime(a))
		if from > 0 {
			from = from.Midnight() // Tallies are replaced a day at a time.
		}
		in = q.analysisInput(a, from)
		if from > 0 {
			q.loadHits(in)
			in.Repeats = q.repeats(in)
		}
	})
	return in, err
}

// LoadAnalysis returns what is needed to analyse a cluster from a time on.
func (s *Store) LoadAnalysis(ctx context.Context, a Analysis, from model.Time) (in *AnalysisInput, err error) {
	err = s.read(ctx, func(q *session) { in = q.analysisInput(a, from) })
	return in, err
}

func (q *session) repeats(in *AnalysisInput) findings.Repeats {
	period := model.Interval{From: in.From.Add(-findings.RepeatWindow), To: in.Complete - 1}
	where := Selection{Period: period, Histories: keysOf(in.of.Histories)}.where()
	where.and("e.keep = 0 AND (e.loop_part <> 0 OR e.verdict = 'no-op')")
	earlier := q.entriesWithoutChanges(where)
	repeats := findings.Repeats{Entries: bare(earlier), Parts: map[string]findings.LoopPart{}}
	for _, entries := range [][]AnnotatedEntry{earlier, in.entries} {
		for i := range entries {
			if e := &entries[i]; e.Annotation.Loop != 0 {
				repeats.Parts[e.ID] = e.Annotation.Loop
			}
		}
	}
	return repeats
}

func (q *session) lastEntryTime(a Analysis) model.Time {
	last := Beginning
	c := &condition{}
	query := fmt.Sprintf(`SELECT coalesce(max((SELECT max(time) FROM entries WHERE history_id = h.id)), %s)
		FROM histories h WHERE h.id IN (%s)`, c.time(Beginning), c.histories(keysOf(a.Histories)))
	q.one(query, c.args, &last)
	return last
}

func (q *session) analysisInput(a Analysis, from model.Time) *AnalysisInput {
	keys := keysOf(a.Histories)
	in := &AnalysisInput{of: a}
	in.Cluster, in.Identities = a.cluster(), a.Identities
	in.From, in.Complete = Beginning, Beginning
	if from > 0 {
		in.From, in.Complete = from, from.Add(-analysis.LookBack)
		kept := Selection{Period: model.Interval{From: Beginning, To: in.Complete - 1}, Histories: keys}.where()
		kept.flagged("keep")
		in.entries = q.entries(kept)
	}
	in.entries = append(in.entries,
		q.entries(Selection{Period: model.Interval{From: in.Complete, To: End}, Histories: keys}.where())...)

	states, byKey := q.states(keys), map[string]History{}
	for _, h := range a.Histories {
		byKey[h.Key] = h
		if states[h.Key] != nil {
			in.Resources = append(in.Resources, timeline.Resource{ID: h.Resource, State: states[h.Key], Pool: h.Pool})
		}
	}
	for i := range in.entries {
		e := &in.entries[i]
		e.Cluster, e.Pool = in.Cluster, byKey[e.History].PoolOf(e.Resource)
	}
	in.Judged = bare(in.entries)
	in.Signals = q.signals(lists.Map(append(keys, arm.Subscription(a.Key)), historyID), in.Complete)
	in.Acknowledgements = q.currentAcknowledgements()
	in.Request = func(e model.Entry) *diffing.Request {
		request, err := q.store.request(q.ctx, e)
		in.failed = errors.Join(in.failed, err)
		return request
	}
	return in
}

// PoolOf returns the node pool that a resource of the history is, or runs; or else "".
func (h History) PoolOf(resource string) string {
	if len(resource) > len(h.Key) && arm.Type(resource) == arm.TypePool {
		return arm.Name(resource)
	}
	return h.Pool
}

// request returns a write's request, or nil where the log has none.
func (s *Store) request(ctx context.Context, e model.Entry) (request *diffing.Request, err error) {
	err = s.read(ctx, func(q *session) {
		for _, row := range q.events(list(historyID(model.HistoryOf(e.Resource)), int64(e.Time), int64(e.End))) {
			if row.Request == nil || row.Correlation != e.Correlation || !strings.EqualFold(row.Resource, e.Resource) {
				continue
			}
			if packed, stored := q.packedBodies([]bodyKey{row.Request.Key})[row.Request.Key]; stored {
				request = q.unpackBody(row.Request.Key, packed).Request(e.Resource)
				return
			}
		}
	})
	return request, err
}
