package findings

import (
	"fmt"
	"strings"

	"aksdrift/audit"
	"aksdrift/diffing"
)

// tug is a path that was set and undone, once or more.
type tug struct {
	// edits are those that undid, or were undone, in time order.
	edits []edit
	undos int
	// others counts the further paths that went to and fro in the very same entries.
	others int
}

// tugs finds the paths that went A, B, A. In A, B, A, B the path was undone twice.
func (f *facts) tugs() []tug {
	var edits []edit
	for _, e := range f.recent() {
		edits = append(edits, e.edits...)
	}
	var all []tug
	for _, chain := range groupBy(edits, func(e edit) string { return keyOf(e.event.root, e.Path) }) {
		var t tug
		chain = withoutReplacements(chain)
		for i := 1; i < len(chain); i++ {
			if done, undo := chain[i-1], chain[i]; !done.Routine && !undo.Routine && undoes(undo, done) {
				if last(t.edits) != done {
					t.edits = append(t.edits, done)
				}
				t.edits, t.undos = append(t.edits, undo), t.undos+1
			}
		}
		if t.undos > 0 {
			all = append(all, t)
		}
	}
	return collect(groupBy(all, tug.entryIDs), func(same []tug) tug {
		same[0].others = len(same) - 1
		return same[0]
	})
}

// withoutReplacements drops the two steps by which a pool was made anew with other settings. Its absence in between
// is no value that anybody went back to.
func withoutReplacements(chain []edit) []edit {
	var kept []edit
	for _, e := range chain {
		m, pool := e.match(anyPool)
		if gone := last(kept); pool && m.whole() && e.added() && gone.event != nil && gone.removed() &&
			e.time().Sub(gone.time()) < day && !undoes(e, gone) {
			kept = kept[:len(kept)-1]
			continue
		}
		kept = append(kept, e)
	}
	return kept
}

// recent leaves out the earlier events that may have gaps between them.
func (f *facts) recent() []*event {
	if len(f.Entries) == 0 {
		return nil
	}
	return between(f.events, f.Entries[0].Time.Add(-day), last(f.events).Time)
}

func undoes(undo, done edit) bool {
	if undo.After.Equal(done.Before) {
		return true
	}
	_, undone := diffing.Net(done.event.root, []diffing.Change{{Path: done.Path, Before: done.Before, After: undo.After}})
	return len(undone) > 0
}

func (t tug) entryIDs() string {
	return strings.Join(collect(t.edits, func(e edit) string { return e.event.ID }), " ")
}

// writers returns the names of the actors that the evidence blames, in the order in which they came.
func (t tug) writers() []string {
	byActor := groupBy(filter(t.edits, edit.blamed), func(e edit) string { return strings.ToLower(e.event.Actor.ID) })
	return collect(byActor, func(edits []edit) string { return nameOf(edits[0].event.Actor) })
}

func (t tug) subject() string {
	text := shortPath(t.edits[0].Path) + t.edits[0].forService()
	if t.others > 0 {
		text += " (and " + counted(t.others, "other path") + ")"
	}
	return "On " + named(t.edits[0].event.resource()) + ", " + text
}

func (t tug) hit() hit {
	h := t.edits[0].hit(t.edits[0].Path)
	h.events, h.count = collect(t.edits, func(e edit) *event { return e.event }), t.undos
	return h
}

// seesaw describes a path that was undone several times.
func (t tug) seesaw() string {
	first, final := t.edits[0], last(t.edits)
	return fmt.Sprintf("%s was undone %d times in all between %s and %s, first going %s, and was left at %s.",
		t.subject(), t.undos, stamp(first.time()), stamp(final.time()), first.transition(), shown(final.After))
}

func reverted(f *facts) []hit {
	return collect(filter(f.tugs(), func(t tug) bool { return t.undos == 1 }), func(t tug) hit {
		done, undo := t.edits[0], t.edits[1]
		h := t.hit()
		there, back := "went "+done.transition(), "back"
		if item := done.value().Len() > 0; item && done.added() {
			there, back = "was added", "removed"
		} else if item && done.removed() {
			there, back = "was removed", "put back"
		}
		h.message = fmt.Sprintf("%s %s (%s) and %s after %s (%s).",
			t.subject(), there, done.origin(), back, span(undo.time().Sub(done.time())), undo.origin())
		switch {
		case done.by(audit.ActorUser) && undo.by(audit.ActorApp):
			h.severity = audit.Warning
			h.message += " The person's edit is lost."
			h.next = fmt.Sprintf("Make the edit in what %s declares. A tool such as Rancher or Terraform writes its own copy over any other.",
				nameOf(undo.event.Actor))
		case undo.by(audit.ActorPlatform, audit.ActorCluster) && f.inNodeGroup(undo.event.root):
			h.next = "AKS keeps the node group as the cluster and its Services describe it, so an edit lasts only there."
		default:
			h.next = "If it was meant to stay, make the edit where the value is declared."
		}
		return h
	})
}

func writerConflict(f *facts) []hit {
	return collect(filter(f.tugs(), func(t tug) bool { return t.undos > 1 && len(t.writers()) > 1 }), func(t tug) hit {
		h := t.hit()
		h.message = fmt.Sprintf("%s The writers are %s, and whoever writes last wins.", t.seesaw(), listed(t.writers()))
		h.next = "Give the value one owner: declare the same in both places, or have one writer leave it alone."
		return h
	})
}

func flapping(f *facts) []hit {
	return collect(filter(f.tugs(), func(t tug) bool { return t.undos > 1 && len(t.writers()) < 2 }), func(t tug) hit {
		h := t.hit()
		h.message = t.seesaw() + " The evidence does not name the writer of every step."
		if every(t.edits, edit.blamed) {
			h.message = fmt.Sprintf("%s Every step was by %s.", t.seesaw(), t.writers()[0])
		}
		h.next = "Look for two sources of the value behind one identity, such as two pipelines or two replicas of a controller."
		return h
	})
}
