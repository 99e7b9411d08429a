package masking

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strconv"

	"aksdrift/diffing"
	"aksdrift/model"
)

// Masker masks what formats 1 and 2 have stored or exported, which let some secrets through. Its methods alter their
// argument, and report whether they did.
//
// A body's key and a row's digest are hashes of the secret, and would confirm a guess of it. So they change too, and
// are not kept anywhere: bodies must be masked before the rows that name them, rows before pruned pasts, and notices last.
type Masker struct {
	newKeys    map[[sha256.Size]byte][sha256.Size]byte
	newDigests map[int64]int64
	found      bool
}

// New returns a Masker for one store or one import.
func New() *Masker {
	return &Masker{newKeys: map[[sha256.Size]byte][sha256.Size]byte{}, newDigests: map[int64]int64{}}
}

// Found reports whether anything has been masked so far.
func (m *Masker) Found() bool { return m.found }

func (m *Masker) note(changes ...bool) bool {
	changed := slices.Contains(changes, true)
	m.found = m.found || changed
	return changed
}

// Body masks a body, and so gives it a new key.
func (m *Masker) Body(body *diffing.Body) bool {
	clean := body.Cleaned()
	if clean == body {
		return false
	}
	m.newKeys[body.Key] = clean.Key
	*body = *clean
	return m.note(true)
}

// Reference gives a body that is named by its key alone, or is nil, the key that it has since it was masked.
func (m *Masker) Reference(body *diffing.Body) bool {
	if body == nil {
		return false
	}
	key, changed := m.newKeys[body.Key]
	if changed {
		body.Key = key
	}
	return changed
}

// Event masks a row of the Activity Log.
func (m *Masker) Event(e *model.Event) bool {
	before := e.Digest()
	changed := m.note(event(e), m.Reference(e.Request), m.Reference(e.Response))
	m.noteDigest(before, e.Digest())
	return changed
}

// Record masks a change record.
func (m *Masker) Record(r *model.Record) bool {
	before := r.Digest()
	record(r)
	return m.noteDigest(before, r.Digest())
}

func (m *Masker) noteDigest(before, after int64) bool {
	if before != after {
		m.newDigests[before] = after
	}
	return m.note(before != after)
}

// Signal masks a signal.
func (m *Masker) Signal(s *model.Signal) bool { return m.note(signal(s)) }

// PrunedPast masks the state and the entries that stand in for pruned evidence.
func (m *Masker) PrunedPast(s *model.PrunedPast) bool {
	changes := []bool{m.State(&s.Checkpoint)}
	for i := range s.Entries {
		e := &s.Entries[i]
		changes = append(changes, texts(&e.Error, &e.Message, &e.Detail), reasons(e.Suppressed), reasons(e.Unknown))
		for j := range e.Changes {
			changes = append(changes, Change(&e.Changes[j]))
		}
	}
	for id, state := range s.LastStates {
		s.LastStates[id] = state.Cleaned("")
		changes = append(changes, state.String() != s.LastStates[id].String())
	}
	return m.note(changes...)
}

// takenDigest is how a checkpoint names a row that lies after its time and belongs to a write before it.
var takenDigest = regexp.MustCompile(`"digest":"(-?\d+)"`)

// State masks a saved state or checkpoint.
func (m *Masker) State(data *[]byte) bool {
	before := *data
	*data = takenDigest.ReplaceAllFunc(diffing.CleanJSON(before), func(match []byte) []byte {
		digest, _ := strconv.ParseInt(string(takenDigest.FindSubmatch(match)[1]), 10, 64) // Too large a number is no row's.
		if changed, ok := m.newDigests[digest]; ok {
			return []byte(`"digest":"` + strconv.FormatInt(changed, 10) + `"`)
		}
		return match
	})
	return m.note(!slices.Equal(before, *data))
}

// alertSentence is how an alert that was posted tells of its finding.
var alertSentence = regexp.MustCompile(`"(description|next)":"(?:[^"\\]|\\.)*"`)

// Notice masks an alert that is kept in order to end it, for which its labels are enough. A sentence does not show which
// of its words is a secret, so the sentences go if any secret was found.
func (m *Masker) Notice(n *model.Notice) bool {
	before := n.Data
	if m.found || diffing.CleanText(before) != before {
		n.Data = alertSentence.ReplaceAllString(before, `"$1":"******"`)
	}
	return m.note(n.Data != before)
}

// Change masks the path and both values of a change, and reports whether that altered it.
func Change(c *model.Change) bool {
	old := *c
	c.Before = old.Before.Cleaned(old.Path)
	c.After = old.After.Cleaned(old.Path)
	if c.Before.Hidden() || c.After.Hidden() {
		c.Path = c.Path.WithoutArgument()
	}
	c.Path = c.Path.Cleaned()
	return c.Path != old.Path || c.Before.String() != old.Before.String() || c.After.String() != old.After.String()
}

func reasons(all []diffing.Reason) (changed bool) {
	for i, reason := range all {
		all[i].Path = reason.Path.WithoutArgument().Cleaned()
		changed = changed || all[i].Path != reason.Path
	}
	return changed
}
