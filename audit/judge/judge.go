package judge

import (
	"fmt"
	"slices"
	"time"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// settleWindow is how long after a write's end a read still decides it.
const settleWindow = time.Hour

// Run replays a history, and saves a checkpoint at a time up to saveBy at which no write is left to decide.
func Run(h model.Evidence, saveBy model.Time) (model.Judgement, error) { return run(h, saveBy, false) }

// RunToPrune is Run for a checkpoint that takes the place of the evidence before it. That does not wait for the resource's
// first whole document, which may never come.
func RunToPrune(h model.Evidence, horizon model.Time) (model.Judgement, error) {
	return run(h, horizon, true)
}

func run(h model.Evidence, saveBy model.Time, forGood bool) (model.Judgement, error) {
	j := &judge{key: h.Key, resourceType: arm.Type(h.Key)}
	j.bodies = newBodies(h.Body)
	writes, err := j.resume(h)
	if err != nil {
		return model.Judgement{}, fmt.Errorf("resume from the checkpoint of %s: %w", h.Key, err)
	}
	saver := newSaver(j, saveBy, forGood)
	for j.next = 0; j.next < len(j.steps); j.next++ {
		if s := j.steps[j.next]; !s.done {
			saver.consider(j)
			j.take(s)
		}
	}
	saver.consider(j)
	if j.bodies.err != nil {
		return model.Judgement{}, j.bodies.err
	}

	j.linkState()
	result := model.Judgement{Entries: withIDs(j.observed), State: j.State, Gone: j.Gone, Pool: poolOf(h.Key, j.State)}
	result.StateInDoubt = j.InDoubt
	result.MissingBodies = len(j.bodies.missing)
	for _, w := range writes {
		result.Entries = append(result.Entries, w.qualify(w.conclude()))
	}
	slices.SortFunc(result.Entries, model.CompareEntries)
	j.tellWhatWasDeleted(result.Entries, j.resumed.Detail)
	result.Links, result.WasFailed = j.Links, j.WasFailed
	result.Checkpoint, result.CheckpointTime, err = j.encode(saver.saved, h.Events, result.Entries)
	return result, err
}

// judge takes one history's steps in turn.
type judge struct {
	memory
	key, resourceType string
	bodies            bodies
	steps             []*step
	next              int        // the step being taken; later ones may be done already
	latest            model.Time // of any step done
	// resumed is the checkpoint that replay began at.
	resumed checkpoint

	chain    chain
	observed []*observedEntry
	// partlyTold are the paths in the last comparison that a record may have told of under a bare index.
	partlyTold []diffing.Path
	// unfinished tells that a write's response was not used because nothing shows that the write is over.
	unfinished bool
}

// memory is all that the steps so far leave to those that follow.
type memory struct {
	State  *diffing.State `json:"state,omitzero"`
	Gone   bool           `json:"gone,omitzero"`
	Recent recentWrites   `json:"writes,omitzero"`
	Links  []model.Link   `json:"links,omitzero"`
	// Continuity is that of the change records since the last read of the whole resource.
	Continuity  continuity    `json:"continuity,omitzero"`
	ToldByIndex []toldByIndex `json:"toldByIndex,omitzero"`
	// InDoubt tells that a record is missing or cut since the last document of the whole resource.
	InDoubt bool `json:"inDoubt,omitzero"`
	// Failed has the Failed states that go on, and WasFailed those that have ended.
	Failed    []model.FailedState `json:"failed,omitzero"`
	WasFailed []model.FailedState `json:"wasFailed,omitzero"`
	// SeenAt is when a document or a delete last came, and ChangeShownAt when one last showed something new.
	SeenAt        model.Time `json:"seenAt,omitzero"`
	ChangeShownAt model.Time `json:"changeShownAt,omitzero"`
}

func (j *judge) take(s *step) {
	j.mark(s)
	before := j.State
	switch s.kind {
	case stepBegin:
		j.begin(s.write)
	case stepRemove:
		if s.write.entry.Verdict == "" {
			j.takeRecordsBeforeRemoval(s.write)
			j.remove(s.write)
		}
	case stepRead, stepRecord:
		explained := slices.ContainsFunc(j.Recent, func(r recentWrite) bool { return r.failed() })
		if s.kind == stepRead {
			j.read(s)
		} else {
			j.record(s)
		}
		if !explained {
			j.observeFailure(s, before)
		}
	}
	if before != j.State {
		j.trackFailedStates()
	}
}

func (j *judge) mark(s *step) {
	s.done = true
	j.latest = max(j.latest, s.time)
}

// ahead returns the steps after the one being taken.
func (j *judge) ahead() []*step { return j.steps[j.next+1:] }

// observe adds an entry that no write explains, and returns it for the caller to complete.
func (j *judge) observe(at observation, verdict model.Verdict) *model.Entry {
	e := &observedEntry{evidence: at.evidence, secondary: at.secondary, Entry: model.Entry{
		Kind: model.KindObserved, Time: at.time, End: at.time, Resource: at.resource, APIVersion: at.apiVersion,
		Verdict: verdict, Actor: model.Actor{Kind: model.ActorUnknown},
	}}
	j.observed = append(j.observed, e)
	return &e.Entry
}

// fold takes a document into the state.
func (j *judge) fold(view *diffing.State) diffing.Result {
	next, result := j.State.Fold(view)
	if result.NewLife {
		j.linkState()
	}
	j.SeenAt = j.latest
	if j.State == nil || result.NewLife || len(result.Changes) > 0 {
		j.ChangeShownAt = j.latest
	}
	j.State = next
	j.Gone = false
	j.linkChanges(result.Changes)
	result.Changes = j.withoutToldByIndex(result.Changes)
	if view.Knows("") {
		j.ToldByIndex, j.InDoubt = nil, false
	}
	return result
}
