package audit

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"aksdrift/audit/analysis"
	"aksdrift/model"
	"aksdrift/storage"
)

// Analyse brings the marks, causes and findings up to date for the clusters whose entries have changed. A cluster with a
// resource that a newer aksdrift has judged is left to it.
func (l *Auditor) Analyse(ctx context.Context) error {
	for range attempts {
		due, err := l.store.DueAnalyses(ctx)
		if err != nil {
			return err
		}
		due = slices.DeleteFunc(due, func(a storage.Analysis) bool {
			return slices.ContainsFunc(a.Histories, func(h storage.History) bool { return h.Rules > model.Rules })
		})
		// An analysis that was overtaken may have gained or lost a resource, so the next round looks them all up again.
		var overtaken atomic.Bool
		err = inParallel(ctx, due, func(ctx context.Context, a storage.Analysis) error {
			err := l.analyse(ctx, a)
			if errors.Is(err, storage.ErrStale) {
				overtaken.Store(true)
			}
			return unlessOvertaken(err)
		})
		if err != nil {
			return err
		}
		if !overtaken.Load() {
			break
		}
	}
	return l.store.FinishFirstAnalysis(ctx)
}

func (l *Auditor) analyse(ctx context.Context, a storage.Analysis) error {
	input, err := l.store.LoadDueAnalysis(ctx, a)
	if err != nil {
		return err
	}
	input.Now = l.latestPossible()
	result := analysis.Run(input.Input)
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.store.SaveAnalysis(ctx, input, result)
}
