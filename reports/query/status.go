package query

import (
	"context"
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
)

// Status tells what each source covers.
func (r *Reader) Status(ctx context.Context) (reports.Status, error) {
	status := reports.Status{Store: r.Store.String(), Now: model.TimeOf(r.Now())}
	s, err := r.everything(ctx)
	if err != nil {
		return status, err
	}
	status.Clusters = len(s.clusters)
	for _, h := range s.histories {
		if diffing.Audited(h.Key) {
			status.Resources++
		}
		if h.Unjudged || s.behind[h.Key] || h.Rules < model.Rules {
			status.Unjudged++
		}
	}
	coverage, err := r.Store.Coverage(ctx)
	source := func(c model.Coverage) model.Coverage {
		key := model.Coverage{Feed: c.Feed, Scope: c.Scope, Filter: c.Filter}
		if c.Feed.GivesSignals() || c.Feed == model.FeedWorkspace { // each cluster or subscription has its own
			key.Resource = c.Resource
		}
		return key
	}
	for _, own := range lists.GroupBy(coverage, source) {
		whole := source(own[0])
		whole.From = own[0].From
		whole.To = slices.Max(lists.Map(own, func(c model.Coverage) model.Time { return c.To }))
		gaps := whole.Gaps(lists.Map(own, func(c model.Coverage) model.Interval { return c.Interval }))
		status.Sources = append(status.Sources, reports.SourceStatus{Coverage: whole, Gaps: gaps})
	}
	return status, err
}
