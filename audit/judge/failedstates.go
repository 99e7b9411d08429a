package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// observeFailure dates a Failed state that a read or a record is the first to show. It is no change, and so would have no entry.
func (j *judge) observeFailure(s *step, before *diffing.State) {
	if before == j.State || !before.Knows("") {
		return
	}
	for _, part := range j.State.FailedParts() {
		if !slices.ContainsFunc(before.FailedParts(), part.Within) {
			at := s.observation(s.time)
			at.resource, _ = diffing.ResourceAt(arm.Root(at.resource), part)
			at.evidence, at.secondary = at.evidence+" failed", true
			j.observe(at, model.Unknown).Reason = model.ReasonFoundFailed
		}
	}
}

// trackFailedStates notes when each Failed state begins and ends. Neither is a change, so no entry tells.
func (j *judge) trackFailedStates() {
	failed := j.State.FailedParts()
	var going []model.FailedState
	for _, state := range j.Failed {
		// A retry that is under way has not ended it.
		if slices.ContainsFunc(failed, state.Part.Within) || !j.State.Settled(state.Part) {
			going = append(going, state)
		} else if state.To = j.latest; state.To.Sub(state.From) > model.ShortestFailure {
			j.WasFailed = append(slices.Clip(j.WasFailed), state)
		}
	}
	for _, part := range failed {
		if !slices.ContainsFunc(going, func(state model.FailedState) bool { return state.Part == part }) {
			going = append(going, model.FailedState{Part: part, From: j.latest})
		}
	}
	j.Failed = going
}
