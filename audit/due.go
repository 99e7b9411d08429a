package audit

import (
	"context"
	"slices"
	"strings"

	"aksdrift/audit/membership"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/storage"
)

// Histories returns all histories of a store, each with its clusters.
func Histories(ctx context.Context, store *storage.Store) ([]model.History, error) {
	histories, err := store.Histories(ctx)
	membership.Assign(histories)
	return histories, err
}

// byAnalysis returns the histories that each analysis sees, those that it shares with other clusters included.
func byAnalysis(histories []model.History) map[string][]model.History {
	seen := map[string][]model.History{}
	for _, h := range histories {
		for _, key := range h.Analyses() {
			seen[key] = append(seen[key], h)
		}
	}
	return seen
}

// becomingDue returns the analyses that the histories' changes have put out of date.
func becomingDue(histories []model.History, stored map[string]storage.Analysis) []storage.Analysis {
	seen := byAnalysis(histories)
	due := map[string]model.Time{}
	mark := func(keys []string, from model.Time) {
		for _, key := range keys {
			if earlier, marked := due[key]; !marked || from < earlier {
				due[key] = from
			}
		}
	}
	identities := map[string][]string{}
	for _, h := range histories {
		if !slices.Equal(h.Analyses(), h.AnalysedIn) { // It has joined or left one.
			mark(slices.Concat(h.Analyses(), h.AnalysedIn), h.FirstEntry.Add(-model.LookAhead))
		}
		if h.Unanalysed {
			mark(h.Analyses(), h.AnalyseFrom)
		}
		if h.Unanalysed && h.Key == arm.Subscription(h.Key) { // Its signals, such as deployments, bear on all its clusters.
			mark(lists.Filter(lists.SortedKeys(seen), func(key string) bool { return arm.Subscription(key) == h.Key }), h.AnalyseFrom)
		}
		for _, l := range h.Links {
			if l.Basis == model.IsClusterIdentity && seen[l.Target] != nil {
				identities[l.Target] = lists.Distinct(append(identities[l.Target], l.Subject))
			}
		}
	}
	for key, a := range stored {
		if strings.Join(a.Identities, " ") != strings.Join(identities[key], " ") {
			due[key] = model.Beginning // A newly known identity changes who made any of the earlier writes.
		}
	}
	return lists.Map(lists.SortedKeys(due), func(key string) storage.Analysis {
		return storage.Analysis{Key: key, Identities: identities[key], From: due[key]}
	})
}
