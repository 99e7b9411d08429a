package audit

import (
	"slices"

	"aksdrift/diffing"
)

// seed starts a life whose change records precede its first whole document from that document with the records
// undone, so that an index such as agentPoolProfiles[1] has a name from the first day.
func (j *judge) seed() {
	if j.State != nil {
		return
	}
	var records []*Record
	var first *diffing.State
	var writer *write // whose response is the first document, and whose records come after it
	for _, s := range j.steps[j.next:] {
		switch {
		case first != nil && (writer == nil || !writer.hasRecords || s.time.Sub(writer.end) > settleWindow), s.endsLife():
			j.State = undo(first, records, j.steps[j.next].time)
			return
		case s.updates() && (first == nil || slices.Contains(s.owners, writer)):
			records = append(records, s.record)
		case first == nil && s.kind == stepRead && s.scope() == "":
			first = j.bodies.read(s)
		case first == nil && s.kind == stepBegin && s.write.scope == "":
			if first, _ = j.bodies.response(s.write); first != nil {
				writer = s.write
			}
		}
	}
	j.State = undo(first, records, j.steps[j.next].time)
}

func undo(state *diffing.State, records []*Record, at Time) *diffing.State {
	if state == nil || len(records) == 0 {
		return nil
	}
	for _, r := range slices.Backward(records) {
		state = state.Undo(r.Edits, int64(at)-1)
	}
	return state
}
