package model

// Marks is what the analysis adds to an entry. A judge's entries have none.
type Marks struct {
	// Routine tells that the entry is churn and nothing else, and RoutineKind which churn, such as "autoscaling".
	Routine     bool   `json:"routine,omitzero"`
	RoutineKind string `json:"routineKind,omitempty"`
	// CausedBy is the write on the cluster that led to this one in its node group. Inferred tells that only their
	// times say so.
	CausedBy string  `json:"causedBy,omitempty"`
	Inferred bool    `json:"causeInferred,omitzero"`
	Causes   []Cause `json:"causes,omitzero"`
	// Notable tells that a report lists the entry, where it only counts the others.
	Notable bool `json:"-"`
	// Keep asks that later analyses be given the entry, however old it is.
	Keep bool `json:"-"`
}
