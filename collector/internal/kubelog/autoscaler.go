package kubelog

import (
	"regexp"
	"strconv"
	"strings"

	"aksdrift/model"
)

// autoscalerLine is one form of line. The pattern's groups are named after the fields of the signal that they fill.
type autoscalerLine struct {
	action  model.SignalAction
	reason  string
	pattern *regexp.Regexp
}

func lineOf(action model.SignalAction, reason, pattern string) autoscalerLine {
	return autoscalerLine{action, reason, regexp.MustCompile("^" + pattern)}
}

// autoscalerLines are those of versions 1.24 to 1.36. The first that matches counts.
var autoscalerLines = []autoscalerLine{
	lineOf(model.PodPending, "", `Pod (?P<name>\S+) is unschedulable`),
	lineOf(model.PodPending, "", `(?P<count>\d+) other pods are also unschedulable`),

	lineOf(model.GroupPassedOver, "Unhealthy", `Node group (?P<group>\S+) is not ready for scaleup - unhealthy`),
	lineOf(model.GroupPassedOver, "Backoff", `Node group (?P<group>\S+) is not ready for scaleup - backoff`),
	lineOf(model.GroupPassedOver, "MaxSize", `Skipping node group (?P<group>\S+) - max size reached`),
	lineOf(model.GroupPassedOver, "",
		`Pod (?P<name>\S+) can't be scheduled on (?P<group>[^\s,]+), .*?(?:predicateName=|predicate ")(?P<reason>\w+)`),
	lineOf(model.GroupPassedOver, "", `Pod (?P<name>\S+) can't be scheduled on (?P<group>[^\s,]+),`),
	lineOf(model.GroupPassedOver, "NotRanked", `Priority expander: node group (?P<group>\S+) not found in priority expander`),

	lineOf(model.GroupRankedHighest, "", `priority expander: (?P<group>\S+) chosen as the highest available`),
	lineOf(model.NoGroupFits, "", `No expansion options`),
	lineOf(model.GroupBelowMinimum, "", `ScaleUpToNodeGroupMinSize: final scale-up plan`),
	lineOf(model.ScaledUp, "", `Scale-up: setting group (?P<group>\S+) size to (?P<count>\d+)`),

	lineOf(model.ScaledDown, "Empty", `Scale-down: removing empty node "?(?P<name>[^\s",]+)`),
	lineOf(model.ScaledDown, "Underutilized", `Scale-down: removing node "?(?P<name>[^\s",]+)`),
	lineOf(model.ScaledDown, "Unregistered", `Removing (?P<count>\d+) unregistered nodes for node group (?P<group>\S+)`),
	lineOf(model.ScaledDown, "CreateError", `Deleting (?P<count>\d+) from (?P<group>\S+) node group because of create errors`),
}

// backoffLines give the error code for which a group is backing off. The second is a signal beside that of autoscalerLines, and
// prints its status as {true {CLASS CODE MESSAGE}}, or with the names of the fields.
var backoffLines = []autoscalerLine{
	lineOf(model.GroupBackedOff, "", `Disabling scale-up for node group (?P<group>\S+) until .*; errorCode=(?P<reason>[\w.-]+)`),
	lineOf(model.GroupBackedOff, "", `Node group (?P<group>\S+) is not ready for scaleup - backoff with status: `+
		`&?\{\S+ \S*\{\S+ (?:ErrorCode:)?(?P<reason>[\w.-]+)[ }]`),
}

// AutoscalerPattern is a regular expression that finds at least every line of the autoscaler that is understood.
const AutoscalerPattern = `(is|also) unschedulable|scaleup - |max size reached|be scheduled on|riority expander: |` +
	`No expansion options|MinSize: final|Scale-up: setting|Scale-down: removing|unregistered nodes for|of create errors|` +
	`Disabling scale-up`

func autoscalerSignals(text []byte) []model.Signal {
	message := klogMessage(text)
	return append(firstMatch(autoscalerLines, message), firstMatch(backoffLines, message)...)
}

func firstMatch(forms []autoscalerLine, message []byte) []model.Signal {
	for _, form := range forms {
		match := form.pattern.FindSubmatch(message)
		if match == nil {
			continue
		}
		signal := model.Signal{Kind: model.CauseAutoscaler, Action: form.action, Reason: form.reason}
		for i, field := range form.pattern.SubexpNames() {
			switch value := string(match[i]); field {
			case "name":
				signal.Name = kept(value)
			case "group":
				signal.Group = kept(strings.ToLower(value))
			case "reason":
				signal.Reason = kept(value)
			case "count":
				signal.Count, _ = strconv.Atoi(value) // digits; too many of them match no size
			}
		}
		return []model.Signal{signal}
	}
	return nil
}
