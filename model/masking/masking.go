// Package masking applies today's masking to what format 1 has stored or exported, which let some secrets through.
//
// A body's key and a row's digest are hashes of the secret, and would confirm a guess of it. So they change too, and
// are not kept anywhere: bodies must be masked before the rows that name them, and rows before checkpoints.
package masking

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strconv"

	"aksdrift/diffing"
	"aksdrift/model"
)

// Masker remembers the keys and digests that it has changed. Its methods alter their argument, and report whether
// they did.
type Masker struct {
	newKeys    map[[sha256.Size]byte][sha256.Size]byte
	newDigests map[int64]int64
}

// New returns a Masker for one store or one import.
func New() *Masker {
	return &Masker{newKeys: map[[sha256.Size]byte][sha256.Size]byte{}, newDigests: map[int64]int64{}}
}

// Body masks a body, and so gives it a new key.
func (m *Masker) Body(body *diffing.Body) bool {
	clean := body.Cleaned()
	if clean == body {
		return false
	}
	m.newKeys[body.Key] = clean.Key
	*body = *clean
	return true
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
	e.Message = diffing.CleanText(e.Message)
	m.Reference(e.Request)
	m.Reference(e.Response)
	return m.noteDigest(before, e.Digest())
}

// Record masks a change record.
func (m *Masker) Record(r *model.Record) bool {
	before := r.Digest()
	r.Edits = diffing.CleanEdits(r.Resource, r.Edits)
	return m.noteDigest(before, r.Digest())
}

func (m *Masker) noteDigest(before, after int64) bool {
	if before != after {
		m.newDigests[before] = after
	}
	return before != after
}

// PrunedPast masks the state and the entries that stand in for pruned evidence.
func (m *Masker) PrunedPast(s *model.PrunedPast) bool {
	checkpoint := m.Checkpoint(s.Checkpoint)
	changed := !slices.Equal(checkpoint, s.Checkpoint)
	s.Checkpoint = checkpoint
	for i := range s.Entries {
		e := &s.Entries[i]
		changes := []bool{Text(&e.Error), Text(&e.Message), Reasons(e.Suppressed), Reasons(e.Unknown)}
		for j := range e.Changes {
			changes = append(changes, Change(&e.Changes[j]))
		}
		changed = changed || slices.Contains(changes, true)
	}
	return changed
}

// takenDigest is how a checkpoint of format 1 names a row that lies after its time and belongs to a write before it.
var takenDigest = regexp.MustCompile(`"digest":"(-?\d+)"`)

// Checkpoint returns a saved state or checkpoint, masked.
func (m *Masker) Checkpoint(data []byte) []byte {
	return takenDigest.ReplaceAllFunc(diffing.CleanJSON(data), func(match []byte) []byte {
		digest, _ := strconv.ParseInt(string(takenDigest.FindSubmatch(match)[1]), 10, 64) // Too large a number is no row's.
		if changed, ok := m.newDigests[digest]; ok {
			return []byte(`"digest":"` + strconv.FormatInt(changed, 10) + `"`)
		}
		return match
	})
}

// Text masks an error or a message.
func Text(text *string) bool {
	before := *text
	*text = diffing.CleanText(before)
	return *text != before
}

// Change masks the path and both values of a change.
func Change(c *model.Change) bool {
	old := *c
	c.Path = old.Path.Cleaned()
	c.Before = old.Before.Cleaned(old.Path)
	c.After = old.After.Cleaned(old.Path)
	return c.Path != old.Path || !c.Before.Equal(old.Before) || !c.After.Equal(old.After)
}

// Reasons masks the paths in a list.
func Reasons(reasons []diffing.Reason) (changed bool) {
	for i, reason := range reasons {
		reasons[i].Path = reason.Path.Cleaned()
		changed = changed || reasons[i].Path != reason.Path
	}
	return changed
}
