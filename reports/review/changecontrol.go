package review

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/config"
)

// UnapprovedChange is the rule of the finding that change control gives.
const UnapprovedChange = "unapproved-change"

// reviewable returns what there is to sign off in an entry: its changes that are not routine, or one with no path for
// a creation, a deletion, an action or a write that is not compared.
func reviewable(e reports.Entry) []model.Change {
	if e.Routine || e.OutsideClusters || e.Verdict == model.Failed {
		return nil
	}
	if len(e.Changes) > 0 {
		return lists.Filter(e.Changes, func(c model.Change) bool { return !c.Routine })
	}
	didSomething := e.Verdict == model.Created || e.Verdict == model.Deleted || e.Kind == model.KindAction ||
		e.Kind == model.KindContext && e.Verb() != "" && !isHealthEvent(e.Entry)
	if !didSomething {
		return nil
	}
	return []model.Change{{Path: diffing.PathOf(e.Resource), Shared: len(e.Candidates) > 0 && e.Actor.ID == ""}}
}

func isHealthEvent(e model.Entry) bool {
	return strings.Contains(strings.ToLower(e.Operation), "health/")
}

// status is given the entries that are candidates of others, by ID.
func (r *Review) status(e reports.Entry, writers map[string]model.Entry) reports.ReviewStatus {
	changes := reviewable(e)
	approved := func(c model.Change) bool {
		rules := r.controlsOf(e.Entry, c)
		return len(rules) > 0 && lists.Every(rules, func(rule config.Control) bool {
			return r.judge(rule, e.Entry, c, writers) == allowed
		})
	}
	acknowledged := func(c model.Change) bool {
		return slices.ContainsFunc(e.Findings, func(m reports.FindingMark) bool {
			return m.Acknowledged && (len(e.Changes) == 0 || slices.Contains(m.Cites, c.Path))
		})
	}
	switch {
	case len(changes) == 0:
		return ""
	case lists.Every(changes, approved):
		return reports.Approved
	case e.Acknowledgement != nil || lists.Every(changes, func(c model.Change) bool { return approved(c) || acknowledged(c) }):
		return reports.Acknowledged
	}
	return reports.Unreviewed
}

func (r *Review) controlsOf(e model.Entry, c model.Change) []config.Control {
	place := r.place(e.Cluster, e.Resource, c.Path)
	return lists.Filter(r.Rules.ChangeControl, func(rule config.Control) bool { return rule.Selects(place) })
}

// ruling is what a rule of change control makes of a change. The greater is the worse.
type ruling int

const (
	allowed ruling = iota
	exempt         // AKS or the cluster's identity did it, or it changes no setting: neither approved nor unapproved
	outsideWindow
	unlistedWriter
	unknownWriter
)

// judge gives the worst ruling on any of the writes that may have made a change.
func (r *Review) judge(rule config.Control, e model.Entry, c model.Change, writers map[string]model.Entry) ruling {
	if e.Blames(c) {
		return r.judgeWrite(rule, e)
	}
	if len(e.Candidates) == 0 {
		return unknownWriter
	}
	return slices.Max(lists.Map(e.Candidates, func(id string) ruling { return r.judgeWrite(rule, writers[id]) }))
}

func (r *Review) judgeWrite(rule config.Control, write model.Entry) ruling {
	effect := arm.ActionOf(write.Operation).Effect
	switch {
	case write.Actor.Kind == model.ActorPlatform || write.Actor.Kind == model.ActorCluster:
		return exempt
	case effect == arm.AdminCredentials || effect == arm.UserCredentials:
		return exempt
	case write.Actor.ID == "":
		return unknownWriter
	case !rule.Lists(r.Actor(write.Actor)):
		return unlistedWriter
	case !rule.Open(write.Time.UTC()):
		return outsideWindow
	}
	return allowed
}

// Unapproved returns the findings on the changes that break change control. It is given the reviewed entries of whole
// weeks, and their candidates by ID.
func (r *Review) Unapproved(entries []reports.Entry, writers map[string]model.Entry) []model.Finding {
	var all []model.Finding
	for _, own := range lists.GroupBy(entries, func(e reports.Entry) string { return e.Cluster }) {
		var hits []model.Hit
		for _, e := range own {
			if hit, broken := r.breach(e, writers); broken {
				hits = append(hits, hit)
			}
		}
		all = append(all, r.FoldByWeek(own[0].Cluster, hits)...)
	}
	return all
}

// breach tells of the first rule that an entry breaks.
func (r *Review) breach(e reports.Entry, writers map[string]model.Entry) (model.Hit, bool) {
	for _, rule := range r.Rules.ChangeControl {
		worst := allowed
		var breaking []model.Change
		for _, c := range reviewable(e) {
			if !rule.Selects(r.place(e.Cluster, e.Resource, c.Path)) {
				continue
			}
			if ruling := r.judge(rule, e.Entry, c, writers); ruling > exempt {
				worst = max(worst, ruling)
				breaking = append(breaking, c)
			}
		}
		if len(breaking) > 0 {
			return unapprovedHit(rule, e.Entry, breaking, worst), true
		}
	}
	return model.Hit{}, false
}

func unapprovedHit(rule config.Control, e model.Entry, changes []model.Change, why ruling) model.Hit {
	writer := model.Say("writer unknown")
	var writers []model.Actor
	if e.Blames(changes[0]) {
		writer, writers = model.Say("by %s", e.Actor), []model.Actor{e.Actor}
	}
	windows := strings.Join(lists.Map(rule.Windows, config.Window.String), ", ")
	reason := map[ruling]string{
		outsideWindow:  fmt.Sprintf("it was outside %s (%s)", windows, rule.Zone),
		unlistedWriter: "only " + strings.Join(rule.Writers, ", ") + " may write",
		unknownWriter:  "the evidence does not show that a listed writer made it in a window",
	}[why]
	citation := model.Citation{Entry: e.ID, Time: e.Time}
	if len(e.Changes) > 0 {
		citation.Paths = lists.Map(changes, func(c model.Change) diffing.Path { return c.Path })
	}
	return model.Hit{
		Rule: UnapprovedChange, Severity: model.Warning, Resource: e.Resource,
		Time: e.Time, Writers: writers, Citations: []model.Citation{citation},
		Message: model.Say("A change of %s (%s, %s) breaks the rule %s: %s.",
			model.Naming(e.Resource, arm.Describe(e.Resource)), e.Time, writer, strconv.Quote(rule.Name), reason),
		Next: "Undo it, or acknowledge it with the reason.",
	}
}
