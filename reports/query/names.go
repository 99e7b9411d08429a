package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/storage"
)

// resolve returns the one ID that a name, group/name or full ID names.
func resolve(what, name string, ids []string) (string, error) {
	matches := lists.Filter(ids, func(id string) bool { return arm.Matches(name, id) })
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return "", usage("no %s is named %q; %s", what, name, instead("the store has", lists.Map(ids, arm.Short)))
	}
	return "", &UsageError{
		Text:    fmt.Sprintf("%q names %d %ss; give group/name or one of these IDs:", name, len(matches), what),
		Choices: lists.Map(matches, func(id string) reports.Choice { return reports.Choice{Parameter: what, Value: id} }),
	}
}

// instead says what there is, where what was asked for is not.
func instead(subject string, names []string) string {
	const most = 20
	names = lists.Distinct(names)
	switch {
	case len(names) == 0:
		return subject + " none"
	case len(names) > most:
		return fmt.Sprintf("%s %s and %d more", subject, strings.Join(names[:most], ", "), len(names)-most)
	}
	return subject + " " + strings.Join(names, ", ")
}

// resource returns the lower-cased ID of the resource or child that a name picks out of a selection, and its history.
func (r *Reader) resource(ctx context.Context, s selection, name string) (string, model.History, error) {
	ids := s.keys()
	if !slices.ContainsFunc(ids, func(id string) bool { return arm.Matches(name, id) }) {
		children, err := r.children(ctx, s, name)
		if err != nil {
			return "", model.History{}, err
		}
		// Any other child goes by its full ID.
		if id := strings.ToLower(name); diffing.PathOf(id) != "" && slices.Contains(ids, model.HistoryOf(id)) {
			children = append(children, id)
		}
		ids = append(ids, lists.Distinct(children)...)
	}
	id, err := resolve("resource", name, ids)
	return id, s.byKey[model.HistoryOf(id)], err
}

// children returns the IDs of the node pools of a selection, and of the other children in the log that may have a name. A
// pool that is gone is known by its scale set, or by the change that removed it.
func (r *Reader) children(ctx context.Context, s selection, name string) ([]string, error) {
	var ids []string
	addPool := func(cluster, pool string) { ids = append(ids, cluster+"/agentpools/"+strings.ToLower(pool)) }
	states, err := r.Store.States(ctx, s.clusters)
	if err != nil {
		return nil, err
	}
	for _, h := range s.histories {
		for pool := range states[h.Key].Get(diffing.Pools).Items() {
			addPool(h.Key, pool)
		}
		if h.Pool != "" && h.Cluster != "" {
			addPool(h.Cluster, h.Pool)
		}
	}
	logged, err := r.Store.ResourcesNamed(ctx, arm.Name(name))
	if err != nil {
		return nil, err
	}
	for _, id := range logged {
		if diffing.PathOf(id) != "" && s.byKey[model.HistoryOf(id)].Key != "" {
			ids = append(ids, strings.ToLower(id))
		}
	}
	notable, err := r.Store.Entries(ctx, storage.Selection{Period: allTime, Histories: s.clusters, Notable: true})
	for _, e := range notable {
		for _, c := range e.Changes {
			if pool, _, ok := c.Path.Match(diffing.Pools + "[*]"); ok {
				addPool(e.History, pool[0])
			}
		}
	}
	return ids, err
}
