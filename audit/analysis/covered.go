package analysis

import (
	"slices"

	"aksdrift/model"
)

// withoutBody are the reasons that a write can have of which neither a body nor a read tells.
var withoutBody = []string{model.ReasonNoBody, model.ReasonNoChange, model.ReasonPending}

// reasonUnder returns an entry's reason in the light of what change records cover, which the judge does not know. A write
// with no body is probably a no-op where they cover its time, and pending where they are about to.
func reasonUnder(coverage []model.Coverage, e model.Entry) string {
	if e.Kind != model.KindWrite || !slices.Contains(withoutBody, e.Reason) {
		return e.Reason
	}
	reason := model.ReasonNoBody
	for _, c := range coverage {
		switch {
		case e.Time < c.From || e.End > c.To.Add(model.Lag) || !c.Includes(e.History):
		case e.End <= c.To:
			return model.ReasonNoChange
		case c.Feed == model.FeedChanges:
			reason = model.ReasonPending
		}
	}
	return reason
}
