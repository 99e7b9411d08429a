package causes

import (
	"slices"
	"strings"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// longestOperation bounds how long after a write, a deployment or a policy's row its correlation ID is followed.
const longestOperation = 24 * time.Hour

// Parent is the write on a cluster that led to an entry in its node group.
type Parent struct {
	Entry string
	// Inferred tells that they share no correlation ID: AKS made the entry while that write alone was running.
	Inferred bool
}

func parents(h *timeline.Timeline) map[string]Parent {
	found := map[string]Parent{}
	correlated := map[string]*timeline.Entry{}
	var running []*timeline.Entry
	for _, e := range h.Entries {
		running = slices.DeleteFunc(running, func(w *timeline.Entry) bool { return w.End < e.Time || tooEarly(w, e) })
		write := correlated[e.Correlation]
		switch {
		case h.Cluster == "" || e.Kind == model.KindObserved:
		case e.Root == h.Cluster:
			if e.Kind != model.KindContext {
				correlated[e.Correlation] = e
				running = append(running, e)
			}
		case e.Correlation != "" && write != nil && !tooEarly(write, e):
			found[e.ID] = Parent{Entry: write.ID}
		case e.Actor.Kind == model.ActorPlatform:
			possible := lists.Filter(running, func(w *timeline.Entry) bool {
				return w.Pool == "" || e.Pool == "" || strings.EqualFold(w.Pool, e.Pool)
			})
			if len(possible) == 1 {
				found[e.ID] = Parent{Entry: possible[0].ID, Inferred: true}
			}
		}
	}
	return found
}

func tooEarly(write, e *timeline.Entry) bool { return e.Time.Sub(write.Time) > longestOperation }
