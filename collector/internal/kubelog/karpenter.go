package kubelog

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"aksdrift/model"
)

type named struct {
	Name string `json:"name"`
}

// karpenterLine is a line of Karpenter's own log, which is JSON.
type karpenterLine struct {
	Message   string `json:"message"`
	Decision  string `json:"reconcileID"`
	Reason    string `json:"reason"`
	Pods      string `json:"Pods"`
	NodePool  named  `json:"NodePool"`
	NodeClaim named  `json:"NodeClaim"`
	Disrupted []struct {
		NodeClaim named `json:"NodeClaim"`
	} `json:"disrupted-nodes"`
}

var (
	otherPods = regexp.MustCompile(` and (\d+) other\(s\)$`)
	// Older versions name the nodes in the message, each as "aks-CLAIM/SIZE/CAPACITY-TYPE".
	disruptedNode = regexp.MustCompile(`\baks-([a-z0-9-]+)/\w+/[a-z-]+`)
)

func karpenterSignals(text []byte) []model.Signal {
	var l karpenterLine
	if !bytes.Contains(text, []byte("reconcileID")) || json.Unmarshal(text, &l, lenient) != nil {
		return nil
	}
	var signals []model.Signal
	switch {
	case l.Message == "found provisionable pod(s)":
		signals = l.pendingPods()
	case l.Message == "created nodeclaim":
		signals = []model.Signal{{Action: model.ClaimCreated, Name: kept(l.NodeClaim.Name), Group: kept(l.NodePool.Name)}}
	case strings.HasPrefix(l.Message, "disrupting "):
		for _, claim := range l.disruptedClaims() {
			signals = append(signals, model.Signal{Action: model.ClaimDisrupted, Name: kept(claim), Reason: kept(l.Reason)})
		}
	}
	for i := range signals {
		signals[i].Kind = model.CauseKarpenter
		signals[i].Correlation = kept(l.Decision)
	}
	return signals
}

// pendingPods reads a list such as "shop/web-1, shop/web-2 and 3 other(s)".
func (l karpenterLine) pendingPods() []model.Signal {
	var signals []model.Signal
	names := l.Pods
	if match := otherPods.FindStringSubmatch(names); match != nil {
		others, _ := strconv.Atoi(match[1]) // digits
		signals = append(signals, model.Signal{Action: model.PodPending, Count: others})
		names = strings.TrimSuffix(names, match[0])
	}
	for _, name := range strings.Fields(strings.ReplaceAll(kept(names), ",", " ")) {
		signals = append(signals, model.Signal{Action: model.PodPending, Name: name})
	}
	return signals
}

func (l karpenterLine) disruptedClaims() []string {
	var claims []string
	for _, node := range l.Disrupted {
		claims = append(claims, node.NodeClaim.Name)
	}
	for _, match := range disruptedNode.FindAllStringSubmatch(l.Message, -1) {
		claims = append(claims, match[1])
	}
	return claims
}

// claimSignals reads a write on a NodeClaim.
func (e *Event) claimSignals() []model.Signal {
	claim := e.response.Metadata
	signal := e.signal(model.CauseKarpenter)
	signal.Group = kept(claim.Labels["karpenter.sh/nodepool"])
	signal.Reason = kept(e.response.disruption())
	switch {
	case e.creates():
		signal.Action = model.ClaimCreated
	case e.Verb == verbDelete:
		signal.Action = model.ClaimDeleted
	case signal.Reason != "" && claim.DeletionTimestamp.IsZero():
		signal.Action = model.ClaimDisrupted
	default:
		return nil
	}
	return []model.Signal{signal}
}

// disruption returns why Karpenter chose to remove a NodeClaim, such as "Empty" or "Drifted/ImageDrift", or "".
func (o *object) disruption() string {
	reason := o.condition("DisruptionReason", "True").Reason
	if drift := o.condition("Drifted", "True").Reason; reason == "Drifted" && drift != "" && drift != reason {
		return reason + "/" + drift
	}
	return reason
}
