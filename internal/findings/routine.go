package findings

import "aksdrift/audit"

// Annotate sets Routine and Service on the changes of c.Entries and c.Earlier, in place.
func Annotate(c Cluster) { index(c) }

// RoutineEntry reports whether an entry that Annotate has seen is routine churn and nothing else.
func RoutineEntry(e audit.Entry) bool {
	return len(e.Changes) > 0 && every(e.Changes, func(c audit.Change) bool { return c.Routine })
}
