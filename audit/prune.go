package audit

import (
	"context"
	"slices"
	"sort"
	"time"

	"aksdrift/audit/judge"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/storage"
)

// Pruning counts what Prune did, or would do.
type Pruning struct {
	Histories int `json:"histories"`
	// Evidence counts the rows, change records and reads that go.
	Evidence       int `json:"evidence"`
	EntriesDropped int `json:"entriesDropped"`
	EntriesKept    int `json:"entriesKept"`
	// Held counts the histories that keep older evidence, because a read or a missing body may yet change a verdict.
	Held int `json:"held"`
	// RoutineDropped counts the routine entries that went too, where that was asked for.
	RoutineDropped int `json:"routineDropped"`
	// LoosePart is one of an export whose rest has not come. That would be skipped as too old, so nothing was pruned.
	LoosePart *model.ExportPart `json:"-"`
}

// PruneOptions say how far pruning goes.
type PruneOptions struct {
	// Routine also drops routine changes, but for those that a finding cites.
	Routine bool
	DryRun  bool
	// AbandonExports prunes although the rest of an export has not come.
	AbandonExports bool
}

// entriesPerPart keeps each part of a pruned past far below the size of record that import reads.
const entriesPerPart = 100

// Prune drops each history's evidence and noise from before its last checkpoint up to horizon, and keeps a pruned past in
// their place. The store must have been judged.
func (a *Auditor) Prune(ctx context.Context, horizon model.Time, options PruneOptions) (Pruning, error) {
	var total Pruning
	loose, err := a.store.LooseParts(ctx)
	switch {
	case len(loose) > 0 && !options.AbandonExports:
		return Pruning{LoosePart: &loose[0]}, nil
	case len(loose) > 0 && !options.DryRun:
		err = a.store.AbandonExports(ctx)
	}
	if err != nil {
		return total, err
	}
	keys, err := a.keys(ctx, func(h model.History) bool { return h.PrunedUntil < horizon.Midnight() && h.Rules <= model.Rules })
	if err != nil {
		return total, err
	}
	for _, key := range keys {
		if err := untilFresh(func() error { return a.prune(ctx, key, horizon, options.DryRun, &total) }); err != nil {
			return total, err
		}
	}
	if options.Routine {
		if total.RoutineDropped, err = a.dropRoutine(ctx, horizon, options.DryRun); err != nil {
			return total, err
		}
	}
	if options.DryRun {
		return total, nil
	}
	if err := a.store.Sweep(ctx); err != nil {
		return total, err
	}
	if err := a.store.SweepSignals(ctx, horizon.Midnight()); err != nil {
		return total, err
	}
	return total, a.Analyse(ctx)
}

func (a *Auditor) prune(ctx context.Context, key string, horizon model.Time, dryRun bool, total *Pruning) error {
	replay, err := a.store.Load(ctx, key, model.Interval{From: model.Beginning, To: model.End})
	if err != nil {
		return err
	}
	old := countBefore(replay.Evidence, horizon.Midnight())
	if old == 0 {
		return nil
	}
	judgement, err := judge.RunToPrune(replay.Evidence, horizon)
	if err != nil {
		return err
	}
	if judgement.MissingBodies > 0 {
		total.Held++ // They may still arrive, and what is pruned is never judged again.
		return nil
	}
	replaced := countBefore(replay.Evidence, judgement.CheckpointTime)
	cut := sort.Search(len(judgement.Entries), func(i int) bool { return judgement.Entries[i].Time >= judgement.CheckpointTime })
	behind := judgement.Entries[:cut]
	kept := worthKeeping(behind, judgement.Entries[cut:])
	if replaced > 0 && !dryRun {
		if err := a.store.Prune(ctx, replay, prunedPast(key, judgement, kept)); err != nil {
			return err
		}
	}
	total.Histories += min(replaced, 1)
	total.Held += min(old-replaced, 1)
	total.Evidence += replaced
	total.EntriesKept += len(kept)
	total.EntriesDropped += len(behind) - len(kept)
	return nil
}

// serviceAge is how long the routine entries that later analyses ask for are kept all the same. They tell whether a
// Service that goes was under a week old.
const serviceAge = 8 * 24 * time.Hour

// dropRoutine takes the routine entries before a time out of the pruned pasts, and returns how many there were.
func (a *Auditor) dropRoutine(ctx context.Context, horizon model.Time, dryRun bool) (dropped int, err error) {
	histories, err := Histories(ctx, a.store)
	if err != nil {
		return 0, err
	}
	span, _, err := a.store.Span(ctx)
	if err != nil {
		return 0, err
	}
	hits, err := a.store.Hits(ctx, lists.SortedKeys(byAnalysis(histories)), model.Summarised)
	if err != nil {
		return 0, err
	}
	cited := map[string]bool{}
	for _, c := range model.CitationsOf(hits) {
		cited[c.Entry] = true
	}
	for _, h := range histories {
		before := horizon.Midnight()
		if !dryRun {
			before = min(before, h.PrunedUntil)
		}
		old := storage.Selection{Period: model.Interval{From: model.Beginning, To: before - 1}, Histories: []string{h.Key}}
		entries, err := a.store.Entries(ctx, old)
		if err != nil {
			return dropped, err
		}
		routine := lists.Filter(entries, func(e model.Entry) bool {
			return e.Routine && !cited[e.ID] &&
				(!e.Keep || min(span.To, a.latestPossible()).Sub(e.Time) > serviceAge)
		})
		dropped += len(routine)
		if len(routine) == 0 || dryRun {
			continue
		}
		if err := a.store.DropPruned(ctx, h.Key, lists.Map(routine, func(e model.Entry) string { return e.ID })); err != nil {
			return dropped, err
		}
	}
	return dropped, nil
}

func countBefore(h model.Evidence, t model.Time) (count int) {
	for i := 0; i < len(h.Events) && h.Events[i].Time < t; i++ {
		count++
	}
	for i := 0; i < len(h.Records) && h.Records[i].Time < t; i++ {
		count++
	}
	for i := 0; i < len(h.Snapshots) && h.Snapshots[i].Time < t; i++ {
		count += len(h.Snapshots[i].Reads)
	}
	return count
}

// worthKeeping returns the entries that outlive pruning: all but the no-ops, unknown writes and context events
// that no change names as a candidate.
func worthKeeping(entries, later []model.Entry) []model.Entry {
	named := map[string]bool{}
	for _, e := range slices.Concat(entries, later) {
		for _, id := range e.Candidates {
			named[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e model.Entry) bool {
		return (e.Verdict == model.NoOp || e.Verdict == model.Unknown) && e.Kind != model.KindAction && !named[e.ID]
	})
}

func prunedPast(key string, j model.Judgement, kept []model.Entry) []model.PrunedPast {
	parts := []model.PrunedPast{{History: key, Horizon: j.CheckpointTime, Checkpoint: j.Checkpoint}}
	for entries := range slices.Chunk(kept, entriesPerPart) {
		part := model.PrunedPast{History: key, Horizon: j.CheckpointTime, Part: len(parts),
			Entries: entries, LastStates: map[string]diffing.Value{}}
		for _, e := range entries {
			if !e.LastState.IsZero() {
				part.LastStates[e.ID] = e.LastState
			}
		}
		parts = append(parts, part)
	}
	return parts
}
