package query

import (
	"context"
	"slices"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Subject is an entry or a finding that may be acknowledged.
type Subject struct {
	// Acknowledgement has its ID and what it covers filled in.
	Acknowledgement model.Acknowledgement
	// Name is a phrase such as "finding probe-changed on load balancer kubernetes".
	Name string
}

// Signed returns the subject with the name, time and reason of a signature.
func (s Subject) Signed(signature model.Acknowledgement) Subject {
	s.Acknowledgement.By, s.Acknowledgement.Time, s.Acknowledgement.Reason = signature.By, signature.Time, signature.Reason
	return s
}

// Subjects returns the entry or the finding that each ID, or beginning of one, names. With signed set, each must have an
// acknowledgement of its own, and comes with it.
func (r *Reader) Subjects(ctx context.Context, ids []string, signed bool) ([]Subject, error) {
	q, err := r.begin(ctx, Scope{})
	if err != nil {
		return nil, err
	}
	var subjects []Subject
	for _, id := range ids {
		entries, finding, err := q.lookUp(ctx, id, false)
		if err != nil {
			return nil, err
		}
		e := lists.Last(entries)
		s := Subject{Name: "entry on " + arm.Describe(e.Resource)}
		s.Acknowledgement = model.Acknowledgement{ID: e.ID, From: e.Time, Through: e.Time, Resource: e.Resource}
		if finding != nil {
			s.Name = "finding " + finding.Rule + " on " + arm.Describe(finding.Resource)
			s.Acknowledgement = model.Acknowledgement{
				ID: finding.ID, Series: finding.Hits[0].Series, From: finding.FirstSeen,
				Through: finding.LastSeen, Resource: finding.Resource,
			}
		}
		given := q.review.Acknowledgements
		switch i := slices.IndexFunc(given, func(a model.Acknowledgement) bool { return a.ID == s.Acknowledgement.ID }); {
		case signed && i >= 0:
			s.Acknowledgement = given[i]
		case signed && finding != nil && finding.Acknowledgement != nil:
			return nil, usage("the %s is covered by the acknowledgement of %s; take that one back", s.Name, finding.Acknowledgement.ID)
		case signed:
			return nil, usage("the %s (%s) has no acknowledgement to take back", s.Name, s.Acknowledgement.ID)
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}
