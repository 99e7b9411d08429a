package findings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"aksdrift/audit/analysis/revert"
	"aksdrift/audit/analysis/routine"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

func stuckFailed(f *facts) []model.Hit {
	var hits []model.Hit
	for _, past := range f.WasFailed {
		hits = append(hits, f.stuck(past))
	}
	for _, r := range f.Resources {
		for _, part := range r.State.FailedParts() {
			hits = append(hits, f.stuck(model.FailedState{Resource: r.ID, Part: part, From: model.End}))
		}
	}
	return hits
}

// stuck returns the hit for a Failed state. Its cause came by From, and after the end of the one before.
func (f *facts) stuck(state model.FailedState) model.Hit {
	root, target := strings.ToLower(state.Resource), state.Resource
	if state.Part != "" {
		target += "/agentPools/" + lists.Last(state.Part.Steps())
	}
	entries, _ := timeline.SplitAt(f.EntriesOn(root), state.From)
	before := lists.Last(lists.Filter(f.WasFailed, func(past model.FailedState) bool {
		return equalsFold(past.Resource, root) && past.Part == state.Part && past.To < state.From
	}))
	entries = lists.Filter(entries, func(e *entry) bool { return before.To == 0 || e.End > before.To })
	failures, _ := lastFailures(entries, target, state.Part == "")
	h, since := f.hitOnState(state.Resource, state.Part, state.From, state.Part)
	if failure := lists.Last(failures); failure != nil {
		h = hitAt(state.Resource, failure)
		cite(&h, failures[0])
		h.Path, h.Start, h.Ongoing = state.Part, failures[0].Time, true
		if since = model.Say("first seen %s", failure.Time); failure.Failed() {
			since = originOf(failure).And(": %s", errorOf(failure))
		}
	}
	if h.ResolvedAt = f.recoveredAt(state, target); h.ResolvedAt != 0 {
		if h.ResolvedAt.Sub(h.Time) <= model.ShortestFailure {
			return model.Hit{}
		}
		f.keepCited(h)
		h.Message = model.Say("%s was Failed (%s).", capitalized(described(target)), since)
		return h
	}
	h.Message = model.Say("%s is Failed, and no write has succeeded since (%s). It may be half updated.",
		capitalized(described(target)), since)
	switch {
	case state.Part != "":
		h.Command = revert.AKS(target, "update")
	case f.Cluster != "" && (root == f.Cluster || f.inNodeGroup(root)):
		h.Command = revert.AKS(f.ClusterID(), "update")
	default:
		h.Next = "Fix the cause, then write the resource again from where it is declared."
	}
	return h
}

// recoveredAt returns when a Failed state ended, or 0. A write that succeeded ends it, even if the next read comes days later.
func (f *facts) recoveredAt(state model.FailedState, target string) model.Time {
	entries, _ := timeline.SplitAt(f.EntriesOn(strings.ToLower(state.Resource)), cmp.Or(state.To, model.End))
	if _, success := lastFailures(entries, target, state.Part == ""); success != nil && unread(success) {
		return success.Time
	}
	return state.To
}

// lastFailures returns the last run of failures on a target, and the first write on it that has succeeded since. The failure of
// any child counts for a whole resource.
func lastFailures(entries []*entry, target string, whole bool) (failures []*entry, firstSuccess *entry) {
	for _, e := range entries {
		onTarget := e.TopLevel() || equalsFold(e.Resource, target)
		switch {
		case e.Verdict == model.Baseline:
			firstSuccess = nil
		case e.Verdict == model.Failed && e.Kind != model.KindContext && !e.Action.IsAccess() && (onTarget || whole):
			if firstSuccess != nil {
				failures = nil
			}
			failures, firstSuccess = append(failures, e), nil
		case e.Reason == model.ReasonFoundFailed && onTarget:
			failures, firstSuccess = []*entry{e}, nil
		case onTarget && firstSuccess == nil && e.Kind == model.KindWrite && e.Succeeded():
			firstSuccess = e
		}
	}
	return failures, firstSuccess
}

// unread reports whether no state has been read since a write, so that the known one is older.
func unread(e *entry) bool {
	reasons := []string{model.ReasonNoBody, model.ReasonNoChange, model.ReasonPending, diffing.Masked, diffing.Truncated}
	return e.Verdict == model.Unknown && slices.Contains(reasons, e.Reason)
}

// refusal is a reason for which Azure turns a write down.
type refusal struct {
	errors *regexp.Regexp
	reason string
	next   string
}

var (
	shortages = []refusal{
		{regexp.MustCompile(`(?i)SubnetIsFull|InsufficientSubnetSize|subnet.*(is full|(enough|insufficient) (capacity|addresses))`),
			"a full subnet", "Free addresses in the subnet, or add a node pool on a larger one."},
		{regexp.MustCompile(`(?i)quota`), "quota", "Ask for more quota in the region, or add a node pool of another VM family."},
		{regexp.MustCompile(`(?i)AllocationFail|Overconstrained\w*Allocation|SkuNotAvailable|(sufficient|enough|no) ?capacity`),
			"lack of capacity", "Add a node pool of another size or zone for the autoscaler to fall back on."},
	}
	objections = []refusal{
		{regexp.MustCompile(`(?i)DisallowedByPolicy|PolicyViolation`), "policy",
			"Exempt the node resource group from the policy, or meet it."},
		{regexp.MustCompile(`(?i)ScopeLocked`), "a lock", "Remove the lock: AKS must be able to write there."},
		{regexp.MustCompile(`(?i)AuthorizationFailed|Forbidden|Unauthorized|DenyAssignment|does not have (authorization|permission)`),
			"permission", "Give the cluster's identity the role that the error names."},
		{regexp.MustCompile(`(?i)^\w*(Invalid|BadRequest|Validation|NotAllowed|Cannot|NotSupported|Unsupported|InUse|NotInSubnet|` +
			`RuleConflict|RulesUseSame|LimitReached|LimitExceeded|Missing)`),
			"validation", "Fix what the error names, on the Service or the cluster."},
	}
	passing = regexp.MustCompile(`(?i)TooManyRequests|throttl|AnotherOperation|in ?progress|Retryable|Preempted`)
)

// refusalOf returns the kind of an entry's error, or nil for another or one that will pass.
func refusalOf(e *entry, kinds []refusal) *refusal {
	i := slices.IndexFunc(kinds, func(kind refusal) bool { return kind.errors.MatchString(e.Error) })
	if i < 0 || passing.MatchString(e.Error) {
		return nil
	}
	return &kinds[i]
}

func isShortage(e *entry) bool {
	if e.Error == "" || e.RootType != arm.TypeCluster && e.RootType != arm.TypeScaleSet && !routine.IsNode(e) {
		return false
	}
	return refusalOf(e, shortages) != nil
}

func scaleUpFailed(f *facts) []model.Hit {
	return f.failuresByDay(isShortage, func(h *model.Hit, e *entry) {
		shortage := refusalOf(e, shortages)
		h.Next = shortage.next
		h.Message = model.Say("Azure refused a write on %s for %s (%s): %s. Pods that wait for new nodes stay pending.",
			described(e.Resource), shortage.reason, originOf(e), errorOf(e))
	})
}

// isObjection reports whether Azure refused one of the cluster's own writes for a reason that will not pass.
func (f *facts) isObjection(e *entry) bool {
	// A delete is refused as a matter of course while what uses the resource is still going.
	if e.Error == "" || e.Verb() != "write" || !f.IsOwn(e.Actor) || isShortage(e) {
		return false
	}
	return refusalOf(e, objections) != nil
}

func writeRefused(f *facts) []model.Hit {
	return f.failuresByDay(f.isObjection, func(h *model.Hit, e *entry) {
		objection := refusalOf(e, objections)
		h.Next = objection.next
		h.Message = model.Say("Writes on %s are refused for %s (last %s): %s.",
			described(e.Resource), objection.reason, originOf(e), errorOf(e))
	})
}

// failuresByDay gives a hit for each day's failures on one target with no success between them. describe gets the last.
func (f *facts) failuresByDay(counts func(*entry) bool, describe func(*model.Hit, *entry)) []model.Hit {
	type streak struct {
		target     string
		day, ended model.Time
	}
	streaks := lists.GroupBy(lists.Filter(f.recent(f.Entries), counts), func(e *entry) streak {
		return streak{strings.ToLower(writeTarget(e)), e.Time.Midnight(), f.succeededAfter(writeTarget(e), e.Time, isShortage(e))}
	})
	return lists.Map(streaks, func(failures []*entry) model.Hit {
		h := hitOfRepeats(writeTarget(failures[0]), failures)
		describe(&h, lists.Last(failures))
		return h
	})
}

// writeTarget returns what a write is on. Single nodes have a new name each time, so what holds them stands for them.
func writeTarget(e *entry) string {
	switch {
	case !routine.IsNode(e):
		return e.Resource
	case e.RootType == arm.TypeCluster:
		return e.RootID()
	}
	return arm.Group(e.Resource)
}

// succeededAfter returns when a write on a target first succeeded after a time.
func (f *facts) succeededAfter(target string, t model.Time, byAnyone bool) model.Time {
	if f.successes == nil {
		f.successes = map[string][]*entry{}
		for _, e := range f.Entries {
			// A node's network interface is made before its VM is refused.
			if e.Succeeded() && e.Verb() == "write" && (!routine.IsNode(e) || isSingleNode(e.Type)) {
				key := strings.ToLower(writeTarget(e))
				f.successes[key] = append(f.successes[key], e)
			}
		}
	}
	later := timeline.Following(f.successes[strings.ToLower(target)], t)
	return timeline.FirstTime(later, func(e *entry) bool { return byAnyone || f.IsOwn(e.Actor) })
}

func scaledSince(f *facts, h model.Hit) model.Time { return f.succeededAfter(h.Resource, h.Time, true) }

// writtenSince also counts the deletion of what could not be written, which leaves nothing to fix.
func writtenSince(f *facts, h model.Hit) model.Time {
	resource := strings.ToLower(h.Resource)
	return earliest(f.succeededAfter(resource, h.Time, false), f.RemovedAfter(resource, "", h.Time))
}
