package collector

import (
	"context"
	"slices"
	"strings"

	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// workspaceLog is the copy of the Activity Log that a workspace has. A subscription that sends nothing there looks
// like a quiet one, so the workspace covers only its senders: the subscriptions that have had a row in it.
type workspaceLog struct{ logSource }

func workspaceScope(id string) string { return "/workspaces/" + id }

func (l workspaceLog) plan(r *run) []Reading {
	var readings []Reading
	for _, workspace := range r.options.Workspaces {
		for _, group := range r.workspaceGroups {
			readings = append(readings, Reading{Feed: l.feed, Scope: workspaceScope(workspace), Filter: group})
		}
	}
	return readings
}

// findSenders asks each workspace, since the rows that are read are only some of those that it has. Where that fails,
// those rows must tell.
func (r *run) findSenders(ctx context.Context) {
	r.senders = map[string][]string{}
	span := model.Interval{From: min(r.since(), r.now.Add(-defaultReach)), To: r.now.Add(day)}
	for _, workspace := range r.options.Workspaces {
		var senders []string
		var decoder decode.Decoder
		err := r.azure.Senders(ctx, workspace, span, func(record frame.Record) error {
			if row, ok := decoder.Origin(record); ok {
				senders = withSender(senders, row.Resource)
			}
			return nil
		})
		if err == nil && len(senders) == 0 {
			// Earlier rows count for nothing here: a protected table hides all of them without an error.
			r.warn("the workspace %s shows no row of the Activity Log, so it covers no subscription: none sends there, "+
				"or its table AzureActivity is protected", workspace)
			continue
		}
		for _, c := range r.coverageOf(model.FeedWorkspace, workspaceScope(workspace)) {
			senders = withSender(senders, c.Resource)
		}
		r.senders[workspaceScope(workspace)] = senders
	}
}

// withSender adds the subscription of a resource, unless it is there.
func withSender(senders []string, resource string) []string {
	subscription := arm.Subscription(resource)
	if subscription == "" || slices.ContainsFunc(senders, func(s string) bool { return strings.EqualFold(s, subscription) }) {
		return senders
	}
	return append(senders, strings.ToLower(subscription))
}

func (l workspaceLog) read(ctx context.Context, r *run, reading Reading, out *batcher) error {
	senders := slices.Clone(r.senders[reading.Scope])
	var read []model.Interval
	// A sender that first shows in an old window was quiet in the newer ones.
	windowsCovered := map[string]int{}
	reader := l.newReader(r, reading, out)
	reader.saw = func(resource string) { senders = withSender(senders, resource) }
	return reader.readAll(ctx, func(window model.Interval) {
		read = append(read, window)
		for _, sender := range senders {
			for _, interval := range read[windowsCovered[sender]:] {
				out.batch.Coverage = append(out.batch.Coverage, model.Coverage{
					Feed: l.feed, Scope: reading.Scope, Filter: reading.Filter, Types: l.types(), Resource: sender, Interval: interval,
				})
			}
			windowsCovered[sender] = len(read)
		}
	})
}
