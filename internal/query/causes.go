package query

import (
	"slices"
	"strings"

	"aksdrift/audit"
	"aksdrift/internal/findings"
	"aksdrift/reports"
)

// withCauses marks one cluster's entries as routine, and ties those in its node group to the cluster write that
// led to them: by correlation ID, or else because the AKS service wrote them while that write alone was running.
func withCauses(entries []audit.Entry) []reports.Entry {
	marked := make([]reports.Entry, len(entries))
	correlated := map[string]string{}
	var running []audit.Entry
	for i, e := range entries {
		marked[i] = reports.Entry{Entry: e, Routine: findings.RoutineEntry(e)}
		running = slices.DeleteFunc(running, func(w audit.Entry) bool { return w.End < e.Time })
		switch {
		case e.Cluster == "" || e.Kind == audit.KindObserved:
		case onCluster(e):
			if e.Kind != audit.KindContext {
				correlated[e.Correlation], running = e.ID, append(running, e)
			}
		case e.Correlation != "" && correlated[e.Correlation] != "":
			marked[i].CausedBy = correlated[e.Correlation]
		case e.Actor.Kind == audit.ActorPlatform:
			causes := slices.DeleteFunc(slices.Clone(running), func(w audit.Entry) bool { return w.Pool != "" && e.Pool != "" && !strings.EqualFold(w.Pool, e.Pool) })
			if len(causes) == 1 {
				marked[i].CausedBy, marked[i].Inferred = causes[0].ID, true
			}
		}
	}
	return marked
}

func onCluster(e audit.Entry) bool {
	n := len(e.Cluster)
	return len(e.Resource) >= n && strings.EqualFold(e.Resource[:n], e.Cluster) && (len(e.Resource) == n || e.Resource[n] == '/')
}
