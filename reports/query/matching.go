package query

import (
	"context"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/review"
)

func contains(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// matching returns the entries that a filter keeps. The store narrows them down, and may let a few more through. The
// filter's resource is a lower-cased ID by now.
func (q *reading) matching(ctx context.Context, f Filter) ([]reports.Entry, error) {
	sel := q.in(f.Period)
	var tests []func(reports.Entry) bool
	if f.Resource != "" {
		sel.Histories = q.historiesOf(f.Resource)
		tests = append(tests, func(e reports.Entry) bool { return concerns(e.Entry, f.Resource) })
	}
	if len(f.Verdicts) > 0 {
		sel.Verdicts = f.Verdicts
		if len(q.Opinions.Ignore) > 0 { // A change that is ignored reads as a no-op.
			sel.Verdicts = append(slices.Clip(f.Verdicts), model.Changed)
		}
		tests = append(tests, func(e reports.Entry) bool { return slices.Contains(f.Verdicts, e.Verdict) })
	}
	if f.Path != "" {
		if word := review.LongestStep(diffing.Path(f.Path)); word != "" {
			sel.PathWords = []string{word}
		}
		tests = append(tests, func(e reports.Entry) bool {
			return slices.ContainsFunc(e.Changes, func(c model.Change) bool { return onPath(c, f.Path) })
		})
	}
	if f.Actor != "" {
		actors, err := q.Store.Actors(ctx)
		if err != nil {
			return nil, err
		}
		actors = lists.Filter(actors, func(a model.Actor) bool { return isActor(q.review.Actor(a), f.Actor) })
		sel.Actors = lists.Map(actors, func(a model.Actor) string { return a.ID })
		tests = append(tests, func(e reports.Entry) bool { return isActor(e.Actor, f.Actor) })
	}
	if f.Find != "" {
		words, err := q.wordsFor(ctx, f.Find)
		if err != nil {
			return nil, err
		}
		sel.Mentions = words
		tests = append(tests, mentionsAny(words))
	}
	entries, err := q.entries(ctx, sel)
	return slices.DeleteFunc(entries, func(e reports.Entry) bool {
		return !lists.Every(tests, func(keeps func(reports.Entry) bool) bool { return keeps(e) })
	}), err
}

func isActor(a model.Actor, text string) bool {
	return contains(a.ID, text) || contains(a.Name, text) || strings.EqualFold(text, string(a.Kind))
}

func onPath(c model.Change, text string) bool {
	_, _, matched := c.Path.Short().Match(diffing.Path(text).Short())
	return matched || contains(string(c.Path), text) || contains(string(c.Path.Short()), text)
}

// historiesOf returns the key of a resource's history, and for a node pool those of its scale sets too.
func (s selection) historiesOf(resource string) []string {
	keys := []string{model.HistoryOf(resource)}
	for _, h := range s.histories {
		if runsPool(h.Cluster, h.Pool, resource) {
			keys = append(keys, h.Key)
		}
	}
	return keys
}

func runsPool(cluster, pool, resource string) bool {
	return pool != "" && strings.EqualFold(cluster+"/agentpools/"+pool, resource)
}

// concerns reports whether an entry is on a resource, changed it through its parent, or is on a node pool's scale set.
func concerns(e model.Entry, resource string) bool {
	if model.HistoryOf(e.Resource) != model.HistoryOf(resource) {
		return runsPool(e.Cluster, e.Pool, resource)
	}
	child := diffing.PathOf(resource)
	return resource == model.HistoryOf(resource) || strings.HasPrefix(strings.ToLower(e.Resource)+"/", resource+"/") ||
		child != "" && slices.ContainsFunc(e.Changes, func(c model.Change) bool { return c.Path.Within(child) })
}

func (s selection) ofType(resourceType string) []string {
	return lists.Filter(s.keys(), func(key string) bool { return arm.Type(key) == resourceType })
}

var allTime = model.Interval{From: model.Beginning, To: model.End}
