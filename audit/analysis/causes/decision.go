package causes

import (
	"slices"
	"strings"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// steps is the order in which the autoscaler logs within one of its loops.
var steps = map[model.SignalAction]int{
	model.PodPending: 0, model.GroupPassedOver: 1, model.GroupRankedHighest: 2, model.GroupBelowMinimum: 3,
	model.ScaledUp: 4, model.NoGroupFits: 5, model.ScaledDown: 6,
}

// decision is a scale-up with the lines of the loop that led to it.
type decision struct {
	scaleUp signal
	lines   []signal
}

// decisionOf walks back from a scale-up until the lines are those of an earlier loop. Loops are ten seconds apart, and
// no line marks their start.
func decisionOf(lines []signal, scaleUp signal) decision {
	const longestLoop, pause = time.Minute, 8 * time.Second
	lines = timeline.Between(lines, scaleUp.Time.Add(-longestLoop), scaleUp.Time)
	end := slices.Index(lines, scaleUp)
	start := end
	for ; start > 0; start-- {
		earlier, later := lines[start-1], lines[start]
		if steps[earlier.Action] > steps[later.Action] || later.Time.Sub(earlier.Time) > pause {
			break
		}
	}
	d := decision{scaleUp, lines[start:end]}
	if len(d.linesOf(model.GroupBelowMinimum)) > 0 { // pending pods, if any, had no part in it
		d.lines = d.linesOf(model.GroupBelowMinimum)
	}
	return d
}

func (d decision) linesOf(action model.SignalAction) []signal {
	return lists.Filter(d.lines, func(line signal) bool { return line.Action == action })
}

// samePod allows for versions up to 1.27, which leave the namespace out of some lines.
func samePod(pending, other string) bool {
	return pending == other || strings.HasSuffix(pending, "/"+other)
}

// pods returns the pending pods that the chosen pool may take, and whether it is known to take them all.
func (d decision) pods() (names []string, all bool) {
	refused := lists.Filter(d.linesOf(model.GroupPassedOver), func(line signal) bool { return line.Group == d.scaleUp.Group })
	names = lists.Filter(namesOf(d.linesOf(model.PodPending)), func(pod string) bool {
		return !slices.ContainsFunc(refused, func(line signal) bool { return samePod(pod, line.Name) })
	})
	// Of several like pods that do not fit, the log names only one.
	return names, len(refused) == 0
}

// purpose completes "grew spot to 3".
func (d decision) purpose() string {
	pods, all := d.pods()
	unnamed := 0
	for _, line := range d.linesOf(model.PodPending) {
		unnamed += line.Count
	}
	switch {
	case len(d.linesOf(model.GroupBelowMinimum)) > 0:
		return ", since it was below its minimum size"
	case len(pods) == 0:
		return ""
	case all || len(pods)+unnamed == 1:
		return " for the " + listed("pending pod", pods, unnamed)
	}
	return " for some of the " + listed("pending pod", pods, unnamed)
}

// passedOver returns a line for each other pool that could not take the pods that the chosen one grew for.
func (d decision) passedOver() []signal {
	pods, _ := d.pods()
	relevant := lists.Filter(d.linesOf(model.GroupPassedOver), func(line signal) bool {
		ofThesePods := slices.ContainsFunc(pods, func(pod string) bool { return samePod(pod, line.Name) })
		return line.Group != d.scaleUp.Group && (line.Name == "" || len(pods) == 0 || ofThesePods)
	})
	return lists.Map(lists.GroupBy(relevant, groupOf), func(same []signal) signal { return same[0] })
}

// passOverReasons are by the scheduler's plugin that refused the pod, or by what the autoscaler knew of the pool.
var passOverReasons = map[string]string{
	"NodeAffinity":      "its nodes do not match the pod's affinity or selector",
	"TaintToleration":   "the pod does not tolerate its nodes' taints",
	"NodeResourcesFit":  "its nodes lack the resources that the pod requests",
	"InterPodAffinity":  "it would break the pod's affinity or anti-affinity to other pods",
	"PodTopologySpread": "it would break the pod's topology spread",
	"VolumeBinding":     "the pod's volume cannot be used there",
	"VolumeZone":        "the pod's volume is in another zone",
	"NodePorts":         "the pod's host port is taken there",
	"MaxSize":           "it was at its maximum size",
	"Backoff":           "an earlier scale-up of it had failed",
	"Unhealthy":         "too many of its nodes were not ready",
	"NotRanked":         "the priority list does not name it",
	"":                  "the pod does not fit its nodes",
}

// reason completes "regular was passed over".
func (d decision) reason(line signal) string {
	reason, known := passOverReasons[line.Reason]
	if !known {
		reason = "the pod fails the scheduler's check " + line.Reason + " there"
	}
	if pods, _ := d.pods(); line.Name != "" && len(pods) != 1 {
		return " for " + line.Name + ", since " + reason
	}
	return ", since " + reason
}
