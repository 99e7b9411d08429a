package findings

import (
	"slices"
	"strings"

	"aksdrift/audit/analysis/causes"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// hitKey finds a hit among those of the last analysis.
type hitKey struct {
	rule, resource string
	path           diffing.Path
	start          model.Time
}

func (h *Hit) key() hitKey { return hitKey{h.Rule, h.Resource, h.Path, h.Start} }

// addCauses ends each message with what led to the write that it tells of, which names the person behind the cluster's
// identity. The signals of an old entry are not at hand, so its hit keeps what it said.
func (f *facts) addCauses(hits []Hit) {
	said := map[hitKey]string{}
	for _, h := range f.stored {
		if h.Because != "" {
			said[h.key()] = h.Because
		}
	}
	for i := range hits {
		h := &hits[i]
		switch {
		case h.Count > 1 || h.Reversal != nil: // it tells of several writes
			continue
		case h.Start < f.from:
			h.Because = said[h.key()]
		default:
			h.Because = f.because(h)
		}
		h.Message = strings.TrimSpace(h.Message + " " + h.Because)
	}
}

func (f *facts) because(h *Hit) string {
	at := slices.IndexFunc(h.Citations, func(c Citation) bool { return c.Time == h.Start })
	if at < 0 {
		return ""
	}
	// What made the autoscaler act is not what a finding on its write is about.
	told := lists.Filter(f.causes[h.Citations[at].Entry], func(c model.Cause) bool { return c.Kind != model.CauseAutoscaler })
	if len(told) == 0 {
		return ""
	}
	return "The write came " + listed(lists.Map(told, clause)) + "."
}

func clause(c model.Cause) string {
	switch {
	case c.Basis == model.ByTime, c.Kind == model.CausePolicy:
		return "after " + c.Summary
	case c.Kind == model.CauseDeployment:
		return "when " + c.Summary
	}
	return "because " + c.Summary
}

// addScaleUpReasons gives hits on scale-ups the autoscaler's own reason, where its log has one.
func (f *facts) addScaleUpReasons(hits []Hit) {
	if len(hits) == 0 || len(f.Signals) == 0 {
		return
	}
	found := causes.Find(f.Timeline).Causes
	for i := range hits {
		h := &hits[i]
		for _, c := range found[h.Citations[0].Entry] {
			if c.Kind != model.CauseAutoscaler || c.Basis != model.ByField {
				continue
			}
			h.Message += " By its log, " + c.Summary + "."
			if strings.Contains(c.Summary, "passed over") {
				h.Next = "Priorities rank only the node pools that can take the pod. Change the pod, or the pool that was passed over."
			}
		}
	}
}
