package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

const entryColumns = "history_id, time, id, end_time, resource_id, operation_id, actor_id, suppressed_id, unknown_id, " +
	"kind, verdict, reason, api_version, correlation, error, message, candidates, caller_address, detail, last_state"

// deleteEntries takes entries in time order. It names a period and not each time: given a list of times and one of IDs,
// SQLite looks up every pair.
func (q *session) deleteEntries(history int64, entries []model.Entry) {
	for some := range slices.Chunk(entries, idsPerQuery) {
		where := &condition{}
		where.and("history_id = %d AND time BETWEEN %d AND %d", history, some[0].Time, lists.Last(some).Time)
		ids := where.texts(idsOf(some))
		for table, column := range map[string]string{"entries": "id", "changes": "entry_id", "causes": "entry_id"} {
			q.exec("DELETE FROM "+table+" WHERE "+where.String()+" AND "+column+" IN ("+ids+")", where.args...)
		}
	}
}

func idsOf(entries []model.Entry) []string {
	return lists.Map(entries, func(e model.Entry) string { return e.ID })
}

const idsPerQuery = 500

// entryRows gathers the rows that store one history's entries.
type entryRows struct {
	history                             int64
	texts                               *interner
	actors, templates, entries, changes *table
	templateIDs                         map[[3]string]int64
	actorIDs                            map[model.Actor]int64
}

func (q *session) newEntryRows(history int64) *entryRows {
	return &entryRows{
		history: history, texts: q.interner(), actorIDs: map[model.Actor]int64{}, templateIDs: map[[3]string]int64{},
		templates: newTable("change_templates", "id, path, before_value, after_value"),
		actors:    newTable("actors", "id, actor, name, kind, app_id"),
		entries:   newTable("entries", entryColumns+", cause, digest"),
		changes:   newTable("changes", changeColumns),
	}
}

// addUnless adds an entry, unless it has the digest given. It reports whether it did.
func (r *entryRows) addUnless(e model.Entry, storedDigest int64) bool {
	row := list(r.history, int64(e.Time), e.ID, int64(e.End), r.texts.text(e.Resource), r.texts.text(e.Operation), r.actor(e.Actor),
		r.texts.reasons(e.Suppressed), r.texts.reasons(e.Unknown), string(e.Kind), string(e.Verdict), e.Reason, e.APIVersion,
		e.Correlation, e.Error, e.Message, strings.Join(e.Candidates, " "), e.CallerAddress, e.Detail,
		pack([]byte(e.LastState.String())), e.NoOpReason())
	var changes []any
	for i, c := range e.Changes {
		template, path, before, after := r.changeTexts(c)
		changes = append(changes, r.history, int64(e.Time), e.ID, int64(i),
			template, path, before, after, int64(c.LastSeen), flag(c.Shared))
	}
	digest := digestOf(row, changes)
	if digest == storedDigest {
		return false
	}
	r.entries.add(append(row, digest)...)
	r.changes.add(changes...)
	return true
}

func (r *entryRows) actor(a model.Actor) int64 {
	id, ok := r.actorIDs[a]
	if !ok {
		id = actorID(a)
		r.actorIDs[a] = id
		r.actors.add(id, a.ID, a.Name, string(cmp.Or(a.Kind, model.ActorUnknown)), a.AppID)
	}
	return id
}

func actorID(a model.Actor) int64 { return model.Digest(a.ID, a.Name, string(a.Kind), a.AppID) }

// digestOf hashes the values of rows.
func digestOf(rows ...[]any) int64 {
	text := make([]byte, 0, 1024)
	for _, value := range slices.Concat(rows...) {
		switch value := value.(type) {
		case int64:
			text = binary.AppendVarint(text, value)
		case string:
			text = appendText(text, value)
		case []byte:
			text = appendText(text, value)
		}
	}
	return model.Digest(string(text))
}
