package judge

import (
	"cmp"
	"slices"

	"aksdrift/model"
)

// saver keeps the latest checkpoint that replay could begin from with the same result. It takes one at midnight, or as soon
// after that as no write is left to decide. If a write at 23:30 waits for the read at 00:10, that is at 00:10.
type saver struct {
	// earliest holds, for each step, the earliest time that it or any later step bears on.
	earliest []model.Time
	// The next checkpoint needs a midnight later than after.
	after         model.Time
	saved         *checkpoint
	sawUnfinished bool
	// forGood tells that the evidence before the checkpoint is to be pruned, so that no replay from the start can differ.
	forGood bool
}

func newSaver(j *judge, saveBy model.Time, forGood bool) *saver {
	s := &saver{earliest: make([]model.Time, len(j.steps)+1), forGood: forGood}
	s.earliest[len(j.steps)] = saveBy
	for i, step := range slices.Backward(j.steps) {
		from := step.from
		if step.kind == stepRecord {
			from = min(from, step.record.Time)
		}
		s.earliest[i] = min(s.earliest[i+1], from)
	}
	s.after = cmp.Or(j.latest, s.earliest[0])
	return s
}

// consider saves the judge's memory if a new day has begun, and some time of it lies between all that is done and all
// that is not.
func (s *saver) consider(j *judge) {
	s.withdrawIfUnfinished(j)
	by := s.earliest[j.next]
	if by <= j.latest || by <= s.after || by.Midnight() <= s.after {
		return
	}
	if at := max(by.Midnight(), j.latest+1); j.isDecided() && !j.chain.tangledAt(at) && s.mayCutAt(j, at) {
		s.saved = &checkpoint{Time: at, memory: j.memory, Snapshot: j.chain.snapshotAt(at)}
		s.saved.Recent = slices.Clone(j.Recent)
		s.saved.Links = slices.Clone(j.Links)
		s.after = at
	}
}

func (j *judge) isDecided() bool { return j.latest != 0 && !j.unfinished && !j.Recent.awaitsVerdict() }

// mayCutAt is false while a whole document may still come and alter what went before: how the resource's life began, or the
// name of an item that a record told of by its index. Pruning does not wait for a first one, which may never come.
func (s *saver) mayCutAt(j *judge, at model.Time) bool {
	if j.State.Knows("") {
		return !j.awaitsNames()
	}
	mayGoOn := func(r recentWrite) bool { return r.spans(at) }
	return s.forGood || j.State == nil && !slices.ContainsFunc(j.Recent, mayGoOn)
}

// withdrawIfUnfinished gives up a checkpoint that lies between an unfinished write and earlier ones, since its response may
// yet cast doubt on them.
func (s *saver) withdrawIfUnfinished(j *judge) {
	if !j.unfinished || s.saved == nil || s.sawUnfinished {
		return
	}
	s.sawUnfinished = true
	if slices.ContainsFunc(j.Recent, func(r recentWrite) bool { return r.open() && r.Start < s.saved.Time && r.inReach(j.latest) }) {
		s.saved = nil
	}
}
