package model

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
)

// Class is what a report tells apart when it counts entries.
type Class struct {
	Kind    Kind    `json:"kind"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`
	// Routine is the kind of churn, and Service the Kubernetes Service that it concerns.
	Routine string `json:"routine,omitempty"`
	Service string `json:"service,omitempty"`
	// The rest is set for no-ops and probable no-ops alone. Fields are the names of the properties that seemed to
	// differ, with spaces between.
	NoOpReason string `json:"cause,omitempty"`
	Actor      Actor  `json:"actor,omitzero"`
	Resource   string `json:"resource,omitempty"`
	Fields     string `json:"fields,omitempty"`
}

// Class returns the class that the entry is counted in.
func (e Entry) Class() Class {
	c := Class{Kind: e.Kind, Verdict: e.Verdict, Reason: e.Reason, Routine: e.RoutineKind}
	if c.Routine != "" {
		for _, change := range e.Changes {
			c.Service = cmp.Or(c.Service, change.Service)
		}
	}
	switch {
	case e.Kind != KindWrite:
	case e.Verdict == NoOp:
		c.NoOpReason, c.Actor, c.Resource = e.NoOpReason(), e.Actor, e.Resource
		c.Fields = fieldsWithReason(e, c.NoOpReason)
	case e.Reason == ReasonNoChange:
		c.NoOpReason, c.Actor, c.Resource = e.Reason, e.Actor, e.Resource
	}
	return c
}

func fieldsWithReason(e Entry, reason string) string {
	var fields []string
	for _, r := range slices.Concat(e.Suppressed, e.Unknown) {
		if r.Reason == reason && reason != diffing.UserRule && !strings.HasSuffix(string(r.Path), "]") {
			fields = append(fields, string(r.Path[strings.LastIndexByte(string(r.Path), '.')+1:]))
		}
	}
	return strings.Join(lists.Distinct(fields), " ")
}

// EntryCount counts a history's entries of one class. Those of a whole hour are counted together, at its start.
type EntryCount struct {
	History string
	Class   *Class
	Time    Time
	Count   int
}
