package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/findings"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// AnnotatedEntry is an entry with what the analysis made of it.
type AnnotatedEntry struct {
	model.Entry
	Annotation analysis.Annotation
	// History is the key of its history.
	History string

	stored storedMarks
}

// Entries returns entries in time order, with actors named by all that is known. Cluster and Pool are left to the
// caller, who has them from Histories. Entries share their lists of reasons, which must not be altered.
func (s *Store) Entries(ctx context.Context, sel Selection) ([]model.Entry, error) {
	entries, err := s.AnnotatedEntries(ctx, sel)
	return bare(entries), err
}

// AnnotatedEntries is Entries with each one's annotation.
func (s *Store) AnnotatedEntries(ctx context.Context, sel Selection) (entries []AnnotatedEntry, err error) {
	err = s.read(ctx, func(q *session) { entries = q.entries(sel.where()) })
	return entries, err
}

func bare(entries []AnnotatedEntry) []model.Entry {
	if len(entries) == 0 {
		return nil
	}
	return lists.Map(entries, func(e AnnotatedEntry) model.Entry { return e.Entry })
}

// Span returns the times of the first and the last entry, and false where there is none.
func (s *Store) Span(ctx context.Context) (span model.Interval, found bool, err error) {
	err = s.read(ctx, func(q *session) {
		found = q.one("SELECT time FROM entries ORDER BY time LIMIT 1", nil, &span.From) &&
			q.one("SELECT time FROM entries ORDER BY time DESC LIMIT 1", nil, &span.To)
	})
	return span, found, err
}

func (q *session) entries(where *condition) []AnnotatedEntry {
	entries := q.entriesWithoutChanges(where)
	if len(entries) == 0 {
		return nil
	}
	byID := make(map[string]*AnnotatedEntry, len(entries))
	for i := range entries {
		byID[entries[i].ID] = &entries[i]
	}
	q.addChanges(byID, where)
	q.addCauses(byID, where)
	return entries
}

// entriesWithoutChanges leaves out their causes too.
func (q *session) entriesWithoutChanges(where *condition) []AnnotatedEntry {
	type references struct{ history, resource, operation, actor, suppressed, unknown int64 }
	var entries []AnnotatedEntry
	var all []references
	var e AnnotatedEntry
	var r references
	var time, end, inferred, notable, keep, loop int64
	var kind, verdict, candidates string
	var lastState []byte
	into := list(&r.history, &time, &e.ID, &end, &r.resource, &r.operation, &r.actor, &r.suppressed, &r.unknown, &kind, &verdict,
		&e.Reason, &e.APIVersion, &e.Correlation, &e.Error, &e.Message, &candidates, &e.CallerAddress, &e.Detail, &lastState,
		&e.stored.coveredReason, &e.stored.routine, &e.stored.causedBy, &inferred, &notable, &keep, &loop)
	q.each("SELECT "+entryColumns+", "+markColumns+" FROM entries e WHERE "+where.String(), where.args, into, func() {
		e.Time, e.End = model.Time(time), model.Time(end)
		e.Kind, e.Verdict = model.Kind(kind), model.Verdict(verdict)
		e.LastState = diffing.Value{}
		q.decodeValue(q.unpack(codec, lastState), &e.LastState)
		e.Candidates = strings.Fields(candidates)
		e.stored.inferred, e.stored.notable, e.stored.keep = inferred == 1, notable == 1, keep == 1
		e.stored.loop = findings.LoopPart(loop)
		e.Annotation = e.stored.annotation()
		q.want(r.resource, r.operation, r.suppressed, r.unknown)
		entries = append(entries, e)
		all = append(all, r)
	})
	if len(entries) == 0 {
		return nil
	}
	q.loadTexts()
	reasons, actors := decoded[[]diffing.Reason](q), q.actors()
	keys := q.historyKeys(lists.Map(all, func(r references) int64 { return r.history }))
	for i, r := range all {
		e := &entries[i]
		e.History, e.Resource, e.Operation = keys[r.history], q.texts[r.resource], q.texts[r.operation]
		e.Actor = actors[r.actor]
		e.Suppressed, e.Unknown = slices.Clip(reasons(r.suppressed)), slices.Clip(reasons(r.unknown))
		e.Changes = []model.Change{}
	}
	q.applyRecordCoverage(entries)
	return inTimeOrder(entries)
}

// inTimeOrder sorts pointers, since entries are large.
func inTimeOrder(entries []AnnotatedEntry) []AnnotatedEntry {
	order := make([]*AnnotatedEntry, len(entries))
	for i := range entries {
		order[i] = &entries[i]
	}
	slices.SortFunc(order, func(a, b *AnnotatedEntry) int {
		if a.Time != b.Time {
			return cmp.Compare(a.Time, b.Time)
		}
		return model.CompareEntries(a.Entry, b.Entry)
	})
	return lists.Map(order, func(e *AnnotatedEntry) AnnotatedEntry { return *e })
}

func (q *session) historyKeys(ids []int64) map[int64]string {
	keys := map[int64]string{}
	var id int64
	var key string
	where := &condition{}
	where.and("id IN (%s)", where.numbers(lists.Distinct(slices.Compact(ids))))
	q.each("SELECT id, key FROM histories WHERE "+where.String(), where.args, list(&id, &key), func() { keys[id] = key })
	return keys
}

// selectOfEntries selects the rows of a table that belong to the entries that a condition chooses.
func selectOfEntries(table, columns string, where *condition) string {
	if where.byPlace {
		return "SELECT " + columns + " FROM " + table + " e WHERE " + where.String()
	}
	// CROSS JOIN keeps SQLite from beginning with the larger table.
	return "SELECT " + columns + " FROM (SELECT c.* FROM entries e CROSS JOIN " + table +
		" c WHERE c.history_id = e.history_id AND c.time = e.time AND c.entry_id = e.id AND " + where.String() + ") chosen"
}

func (q *session) addChanges(entries map[string]*AnnotatedEntry, where *condition) {
	var id, path, service string
	var before, after []byte
	var position, lastSeen, shared, routine int64
	const columns = "entry_id, position, path, before_value, after_value, last_seen, shared, routine, service"
	q.each(selectOfEntries("change_values", columns, where), where.args,
		list(&id, &position, &path, &before, &after, &lastSeen, &shared, &routine, &service), func() {
			c := model.Change{Path: diffing.Path(path), LastSeen: model.Time(lastSeen), Shared: shared == 1}
			q.decodeValue(before, &c.Before)
			q.decodeValue(after, &c.After)
			e := entries[id]
			e.Changes = placed(e.Changes, int(position), c)
			if routine == 1 || service != "" {
				if e.Annotation.Changes == nil {
					e.Annotation.Changes = map[diffing.Path]analysis.ChangeMark{}
				}
				e.Annotation.Changes[c.Path] = analysis.ChangeMark{Routine: routine == 1, Service: service}
			}
		})
}

func (q *session) addCauses(entries map[string]*AnnotatedEntry, where *condition) {
	var id string
	var position int
	var data []byte
	q.each(selectOfEntries("causes", "entry_id, position, data", where), where.args, list(&id, &position, &data), func() {
		var cause model.Cause
		q.decode(data, &cause)
		entries[id].Annotation.Causes = placed(entries[id].Annotation.Causes, position, cause)
	})
}

// placed puts an item at its position in a list, which spares the database sorting the rows.
func placed[T any](items []T, position int, item T) []T {
	if missing := position + 1 - len(items); missing > 0 {
		items = append(items, make([]T, missing)...)
	}
	items[position] = item
	return items
}

// Actors returns everyone who has made a write, named by all that is known.
func (s *Store) Actors(ctx context.Context) (actors []model.Actor, err error) {
	err = s.read(ctx, func(q *session) {
		actors = nil
		for _, a := range q.actors() {
			actors = append(actors, a)
		}
	})
	return actors, err
}

func (q *session) actors() map[int64]model.Actor {
	if q.knownActors != nil {
		return q.knownActors
	}
	q.knownActors = map[int64]model.Actor{}
	var id int64
	var a model.Actor
	var owner string
	q.each("SELECT id, actor, app_id, name, kind, owner FROM known_actors",
		nil, list(&id, &a.ID, &a.AppID, &a.Name, &a.Kind, &owner), func() {
			if owner != "" && a.Name == "application "+a.ID {
				a.Name = model.IdentityName(owner)
			}
			q.knownActors[id] = a
		})
	return q.knownActors
}
