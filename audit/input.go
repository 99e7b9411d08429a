package audit

import (
	"context"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/findings"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/storage"
)

// Timeline returns a cluster's entries from a time on, with all that an analysis of them would look back at.
func Timeline(ctx context.Context, store *storage.Store, cluster string, from model.Time) (*timeline.Timeline, error) {
	histories, err := Histories(ctx, store)
	if err != nil {
		return nil, err
	}
	analyses, err := store.Analyses(ctx)
	if err != nil {
		return nil, err
	}
	input, err := loadTimeline(ctx, store, analyses[cluster], byAnalysis(histories)[cluster], from)
	return timeline.New(input), err
}

// common is what all the analyses of one run read. Whoever adds a sign-off later marks its analysis as due again.
type common struct {
	store    *storage.Store
	signOffs []model.Acknowledgement
	moved    map[string]string
	coverage []model.Coverage
}

func loadCommon(ctx context.Context, store *storage.Store) (c common, err error) {
	c.store = store
	if c.signOffs, err = store.Acknowledgements(ctx); err != nil {
		return c, err
	}
	if c.moved, err = store.MovedIDs(ctx); err != nil {
		return c, err
	}
	c.coverage, err = store.Coverage(ctx)
	return c, err
}

func (c common) loadAnalysis(
	ctx context.Context, a storage.Analysis, histories []model.History, from model.Time,
) (input analysis.Input, err error) {
	keys := model.KeysOf(histories)
	input = analysis.Input{
		From: from, Acknowledgements: signOffsOn(c.signOffs, histories), Moved: c.moved,
		LogRead: model.LogRead(c.coverage, arm.Subscription(a.Key), arm.Name(arm.Group(a.Key))),
	}
	if input.Input, err = loadTimeline(ctx, c.store, a, histories, from); err != nil {
		return input, err
	}
	if input.Coverage, err = c.store.RecordCoverage(ctx, keys); err != nil {
		return input, err
	}
	if input.Findings, err = c.store.FindingsOf(ctx, a.Key); err != nil {
		return input, err
	}
	if input.Pruned, err = c.store.PrunedHits(ctx, keys, from); err != nil || from == model.Beginning {
		return input, err
	}
	input.Hits, err = loadHits(ctx, c.store, a.Key, from)
	return input, err
}

func loadHits(ctx context.Context, store *storage.Store, key string, from model.Time) ([]model.Hit, error) {
	hits, err := store.Hits(ctx, []string{key}, model.Summary)
	if err != nil || findings.SummariesHold(hits, from) {
		return hits, err
	}
	return store.Hits(ctx, []string{key}, model.Summarised)
}

func loadTimeline(
	ctx context.Context, store *storage.Store, a storage.Analysis, histories []model.History, from model.Time,
) (input timeline.Input, err error) {
	input = timeline.Input{Identities: a.Identities, Complete: model.Beginning}
	if arm.Type(a.Key) == arm.TypeCluster {
		input.Cluster = a.Key
	}
	if from > 0 {
		input.Complete = from.Add(-analysis.LookBack)
	}
	keys := model.KeysOf(histories)
	if input.Judged, err = loadEntries(ctx, store, keys, input.Complete); err != nil {
		return input, err
	}
	states, err := store.States(ctx, keys)
	if err != nil {
		return input, err
	}
	if input.WasFailed, err = store.WasFailed(ctx, keys); err != nil {
		return input, err
	}
	byKey := map[string]model.History{}
	for _, h := range histories {
		byKey[h.Key] = h
		if states[h.Key] != nil {
			input.Resources = append(input.Resources, timeline.Resource{ID: h.Resource, State: states[h.Key], Pool: h.Pool})
		}
	}
	for i := range input.Judged {
		e := &input.Judged[i]
		e.Cluster, e.Pool = input.Cluster, byKey[e.History].PoolOf(e.Resource)
	}
	input.Signals, err = store.Signals(ctx, append(keys, arm.Subscription(a.Key)), input.Complete)
	return input, err
}

// loadEntries returns all entries from a time on, after the earlier ones that an analysis has asked to keep.
func loadEntries(ctx context.Context, store *storage.Store, keys []string, complete model.Time) ([]model.Entry, error) {
	recent, err := store.Entries(ctx, storage.Selection{Period: model.Interval{From: complete, To: model.End}, Histories: keys})
	if err != nil || complete == model.Beginning {
		return recent, err
	}
	earlier := model.Interval{From: model.Beginning, To: complete - 1}
	kept, err := store.Entries(ctx, storage.Selection{Period: earlier, Histories: keys, Keep: true})
	return append(kept, recent...), err
}
