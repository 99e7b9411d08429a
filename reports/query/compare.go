package query

import (
	"context"
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/reports"
)

// Compare returns the settings in which the last known states of two clusters differ. Before is the first one's value.
// The verdict is unknown where no whole document of either has been seen.
func (r *Reader) Compare(ctx context.Context, first, second string) (reports.Diff, error) {
	s, err := r.everything(ctx)
	if err != nil {
		return reports.Diff{}, err
	}
	var pair clusterPair
	var documents [2]diffing.Document
	for i, name := range []string{first, second} {
		id, err := resolve("cluster", name, s.clusters)
		if err != nil {
			return reports.Diff{}, err
		}
		states, err := r.Store.States(ctx, []string{id})
		if err != nil {
			return reports.Diff{}, err
		}
		pair[i] = states[id]
		if pair[i] == nil || !pair[i].Knows("") {
			unseen := diffing.Reason{Path: diffing.Path(arm.Name(id)), Reason: diffing.Unseen}
			return reports.Diff{Verdict: model.Unknown, Result: diffing.Result{Unknown: []diffing.Reason{unseen}}}, nil
		}
		documents[i], err = diffing.ParseDocument([]byte(pair[i].Get("").String()))
		if err != nil {
			return reports.Diff{}, err
		}
	}
	all, err := diffing.Compare(documents[0], documents[1])
	if err != nil {
		return reports.Diff{}, err
	}
	view := reports.Diff{Verdict: model.NoOp, Result: pair.settingsIn(all)}
	if len(view.Changes) > 0 {
		view.Verdict = model.Changed
	}
	return view, nil
}

type clusterPair [2]*diffing.State

// settingsIn leaves out the differences that any two clusters have.
func (p clusterPair) settingsIn(all diffing.Result) diffing.Result {
	notASetting := func(r diffing.Reason) bool { return r.Reason == diffing.Volatile || !p.isSetting(r.Path) }
	return diffing.Result{
		Changes: slices.DeleteFunc(all.Changes, func(c diffing.Change) bool {
			// That each has its own subnet is no difference, but that only one has a subnet is.
			return !p.isSetting(c.Path) || arm.Is(c.Before.Text()) && arm.Is(c.After.Text())
		}),
		Suppressed: slices.DeleteFunc(all.Suppressed, notASetting),
		Unknown:    slices.DeleteFunc(all.Unknown, notASetting),
	}
}

func (p clusterPair) isSetting(path diffing.Path) bool {
	noRequest := func() *diffing.Request { return nil }
	if p[0].MovesByItself(path, noRequest) || p[1].MovesByItself(path, noRequest) {
		return false
	}
	rules, pools := arm.Lookup(arm.TypeCluster), arm.Lookup(arm.TypePool)
	if _, inPool, ok := path.Match(diffing.Path(pools.ItemOf + "[*]")); ok {
		rules, path = pools, inPool
	}
	return !slices.ContainsFunc(rules.NotSettings, func(pattern string) bool {
		_, _, matches := path.Match(diffing.Path(pattern))
		return matches
	})
}
