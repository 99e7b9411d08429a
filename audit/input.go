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

func loadAnalysis(
	ctx context.Context, store *storage.Store, a storage.Analysis, histories []model.History, from model.Time,
) (input analysis.Input, err error) {
	input.From = from
	if input.Input, err = loadTimeline(ctx, store, a, histories, from); err != nil {
		return input, err
	}
	if input.Coverage, err = store.RecordCoverage(ctx, model.KeysOf(histories)); err != nil {
		return input, err
	}
	if input.Acknowledgements, err = store.Acknowledgements(ctx); err != nil || from == model.Beginning {
		return input, err
	}
	input.Hits, err = loadHits(ctx, store, a.Key, input)
	return input, err
}

func loadHits(ctx context.Context, store *storage.Store, key string, input analysis.Input) ([]model.Hit, error) {
	hits, err := store.Hits(ctx, []string{key}, model.Summary)
	if err != nil || findings.SummariesHold(hits, input.From, input.Acknowledgements) {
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
