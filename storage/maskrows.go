package storage

import (
	"bytes"
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/model/masking"
)

// rowMasker rewrites the rows of a format 1 store that hold a secret, or a hash of one.
type rowMasker struct {
	q       *session
	masker  *masking.Masker
	changed bool
}

// maskEverything reports whether it found anything to mask.
func (q *session) maskEverything() bool {
	m := &rowMasker{q: q, masker: masking.New()}
	m.bodies()
	m.listings()
	for _, history := range q.ids("SELECT id FROM histories") {
		m.evidence(history)
		m.prunedPast(history)
		m.state(history)
		m.errors(history)
		m.changes(history)
	}
	m.reasons()
	return m.changed
}

func (q *session) ids(query string) []int64 {
	var ids []int64
	var id int64
	q.each(query, nil, list(&id), func() { ids = append(ids, id) })
	return ids
}

// note passes on whether something was changed.
func (m *rowMasker) note(changed bool) bool {
	m.changed = m.changed || changed
	return changed
}

func (m *rowMasker) bodies() {
	q := m.q
	for chunk := range slices.Chunk(q.bodyKeys(), keysPerQuery) {
		masked := bodySet{}
		for key, packed := range q.packedBodies(chunk) {
			body := q.unpackBody(key, packed)
			if m.note(m.masker.Body(body)) {
				masked.add(body)
				q.exec("DELETE FROM bodies WHERE key = $1", key[:])
			}
		}
		q.addBodies(masked)
	}
}

func (m *rowMasker) listings() {
	q := m.q
	newIDs := map[int64]int64{}
	for _, id := range q.ids("SELECT id FROM listings") {
		members := q.listing(id).reads()
		changed := false
		for i, old := range members {
			if body := named(old.body()); m.masker.Reference(body) {
				members[i] = newListedRead(old.history(), old.resource(), body.Key[:])
				changed = true
			}
		}
		if !changed {
			continue
		}
		masked := newListing(members)
		newIDs[id] = model.Digest(string(masked))
		row := newTable("listings", "id, codec, members")
		row.add(newIDs[id], codec, pack(masked))
		q.insert(row)
		q.exec("DELETE FROM listings WHERE id = $1", id)
	}
	if len(newIDs) == 0 {
		return
	}
	rows := newTable("snapshots", "scope_id, time, listing_id, api_version, complete")
	var oldIDs []int64
	for _, row := range q.snapshotRows("snapshots s") {
		if id, changed := newIDs[row.listing]; changed {
			rows.add(row.scope, int64(row.time), id, row.apiVersion, row.complete)
		}
	}
	for id := range newIDs {
		oldIDs = append(oldIDs, id)
	}
	q.exec("DELETE FROM snapshots WHERE listing_id IN (" + numbers(oldIDs) + ")")
	q.insert(rows)
}

// evidence stores a history's rows anew, since their digests are part of their keys.
func (m *rowMasker) evidence(history int64) {
	q := m.q
	always := list(history, int64(model.Beginning), int64(model.End))
	a := &adder{q: q, texts: q.interner(), bodies: bodySet{}, ids: map[string]int64{}, marks: map[int64]*mark{}}
	if events := q.events(always); m.note(maskEach(events, m.masker.Event)) {
		q.exec("DELETE FROM events WHERE history_id = $1", history)
		a.addEvents(events)
	}
	// Format 1 kept each change record in a row of its own, so all of them move into blocks.
	records := q.format1Records(history)
	m.note(maskEach(records, m.masker.Record))
	a.addRecords(records)
	q.exec("DELETE FROM records WHERE history_id = $1", history)
	q.insert(a.texts.rows)
}

func maskEach[T any](items []T, mask func(*T) bool) (changed bool) {
	for i := range items {
		if mask(&items[i]) {
			changed = true
		}
	}
	return changed
}

func (m *rowMasker) prunedPast(history int64) {
	parts := m.q.prunedPast("history_id = $1", history)
	if m.note(maskEach(parts, m.masker.PrunedPast)) {
		m.q.exec("DELETE FROM pruned_pasts WHERE history_id = $1", history)
		m.q.addPruned(parts)
	}
}

func (m *rowMasker) state(history int64) {
	q := m.q
	var name string
	var latest, checkpoint []byte
	q.one("SELECT codec, latest, checkpoint FROM states WHERE history_id = $1", list(history), &name, &latest, &checkpoint)
	latest, checkpoint = q.unpack(name, latest), q.unpack(name, checkpoint)
	maskedLatest, maskedCheckpoint := m.masker.Checkpoint(latest), m.masker.Checkpoint(checkpoint)
	if m.note(!bytes.Equal(latest, maskedLatest) || !bytes.Equal(checkpoint, maskedCheckpoint)) {
		q.exec("UPDATE states SET codec = $2, latest = $3, checkpoint = $4 WHERE history_id = $1",
			history, codec, pack(maskedLatest), pack(maskedCheckpoint))
	}
}

func (m *rowMasker) errors(history int64) {
	rows := newTable("entries", "history_id, time, id, error, message")
	var time int64
	var id string
	texts := make([]string, 2)
	m.q.each("SELECT time, id, error, message FROM entries WHERE history_id = $1 AND (error <> '' OR message <> '')",
		list(history), list(&time, &id, &texts[0], &texts[1]), func() {
			if m.note(maskEach(texts, masking.Text)) {
				rows.add(history, time, id, texts[0], texts[1])
			}
		})
	m.q.update(rows, 3)
}

func (m *rowMasker) changes(history int64) {
	q := m.q
	rows := newTable("changes", "history_id, time, entry_id, position, path, before_value, after_value")
	var time, position int64
	var entry, path string
	var before, after []byte
	q.each("SELECT time, entry_id, position, path, before_value, after_value FROM changes WHERE history_id = $1",
		list(history), list(&time, &entry, &position, &path, &before, &after), func() {
			c := model.Change{Path: diffing.Path(path)}
			q.decode(before, &c.Before)
			q.decode(after, &c.After)
			if m.note(masking.Change(&c)) {
				rows.add(history, time, entry, position, string(c.Path), c.Before.String(), c.After.String())
			}
		})
	q.update(rows, 4)
}

// reasons masks the lists of paths that entries have ignored or could not see. They are shared, under their hash.
func (m *rowMasker) reasons() {
	q := m.q
	masked := map[int64][]diffing.Reason{}
	var id int64
	var text []byte
	q.each(`SELECT id, text FROM texts WHERE text LIKE '[{%'`, nil, list(&id, &text), func() {
		var reasons []diffing.Reason
		q.decode(text, &reasons)
		if m.note(masking.Reasons(reasons)) {
			masked[id] = reasons
		}
	})
	texts := q.interner()
	for id, reasons := range masked {
		q.exec("UPDATE entries SET suppressed_id = $2 WHERE suppressed_id = $1", id, texts.reasons(reasons))
		q.exec("UPDATE entries SET unknown_id = $2 WHERE unknown_id = $1", id, texts.reasons(reasons))
		q.exec("DELETE FROM texts WHERE id = $1", id)
	}
	q.insert(texts.rows)
}
