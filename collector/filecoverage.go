package collector

import (
	"strings"

	"aksdrift/collector/internal/decode"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// fileCoverage works out what one file covers: for each subscription and feed, the time from its first row to its last.
type fileCoverage struct {
	spans     []*fileSpan
	spanIndex map[spanKey]*fileSpan
}

type spanKey struct {
	feed         model.Feed
	subscription string
	// cluster is set for control-plane logs, each of which is one cluster's.
	cluster string
}

type fileSpan struct {
	spanKey
	model.Interval
	// recorded has the keys of the histories that the file has change records of.
	recorded map[string]bool
}

func (f *fileCoverage) add(item decode.Item, at model.Time) {
	key := spanKey{feed: item.Feed, subscription: strings.ToLower(arm.Subscription(item.Resource))}
	if item.Feed.GivesSignals() {
		key.cluster = item.Resource
	}
	if key.subscription == "" {
		return
	}
	span := f.spanIndex[key]
	if span == nil {
		if f.spanIndex == nil {
			f.spanIndex = map[spanKey]*fileSpan{}
		}
		span = &fileSpan{spanKey: key, Interval: model.Interval{From: at, To: at}, recorded: map[string]bool{}}
		f.spanIndex[key] = span
		f.spans = append(f.spans, span)
	}
	span.From, span.To = min(span.From, at), max(span.To, at)
	if item.Change != nil {
		span.recorded[model.HistoryOf(item.Resource)] = true
	}
}

// all returns the file's coverage. Change records cover only the resources that they tell of: people export those of
// one cluster, and the file's silence on another must not make that one's writes probable no-ops.
func (f *fileCoverage) all() []model.Coverage {
	var all []model.Coverage
	for _, span := range f.spans {
		coverage := model.Coverage{Feed: span.feed, Scope: span.subscription, Types: model.AnyType, Interval: span.Interval}
		coverage.Resource = strings.ToLower(span.cluster)
		if !span.feed.GivesRecords() {
			all = append(all, coverage)
		}
		for _, history := range lists.SortedKeys(span.recorded) {
			coverage.Resource = history
			all = append(all, coverage)
		}
	}
	return all
}
