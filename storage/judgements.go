package storage

import (
	"context"
	"slices"
	"strings"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Update is a judgement that is ready to be saved. It holds none of the evidence, and only the entries that differ.
type Update struct {
	// The caller sets these. AnalyseFrom is the time from which the analysis is out of date, or End.
	AnalyseFrom model.Time
	FormerIDs   []model.FormerID

	replay    Replay
	judgement model.Judgement
	rows      *entryRows
	stale     []model.Entry
}

// Difference is how a judgement's entries differ from the stored ones. Each list is in time order.
type Difference struct {
	// Fresh are new or altered.
	Fresh []model.Entry
	// Stale are the stored ones that are altered or gone, with only their ID, time, kind, verdict and whether they are notable.
	Stale []model.Entry
	// Gone are those whose ID no entry has any more, and Altered the other notable ones. Both are whole.
	Gone, Altered []model.Entry
}

// Compare prepares the saving of what a replay to the end has judged.
func (s *Store) Compare(ctx context.Context, r *Replay, j model.Judgement) (u *Update, d Difference, err error) {
	u = &Update{replay: *r, judgement: j}
	u.replay.Evidence, u.replay.Kept, u.judgement.Entries = model.Evidence{Key: r.Key}, nil, nil
	from := model.Beginning
	if !r.Whole {
		from = r.From
		if j.Checkpoint == nil {
			u.judgement.Checkpoint, u.judgement.CheckpointTime = r.Checkpoint, r.From
		}
	}
	err = s.read(ctx, func(q *session) {
		stored, digests := q.storedEntries(historyID(r.Key), from, model.End)
		if r.afresh {
			clear(digests)
		}
		u.rows, d = q.newEntryRows(historyID(r.Key)), Difference{}
		unaltered := map[string]bool{}
		for _, e := range j.Entries {
			if unaltered[e.ID] = !u.rows.addUnless(e, digests[e.ID]); !unaltered[e.ID] {
				d.Fresh = append(d.Fresh, e)
			}
		}
		d.Stale = lists.Filter(stored, func(e model.Entry) bool { return !unaltered[e.ID] })
		isGone := func(e model.Entry) bool {
			_, judged := unaltered[e.ID]
			return !judged
		}
		wanted := lists.Filter(d.Stale, func(e model.Entry) bool { return isGone(e) || e.Notable && e.Verdict != model.Unknown })
		for ids := range slices.Chunk(idsOf(wanted), idsPerQuery) {
			whole := q.entries(Selection{IDs: ids}.where())
			d.Gone, d.Altered = append(d.Gone, lists.Filter(whole, isGone)...), append(d.Altered, slices.DeleteFunc(whole, isGone)...)
		}
	})
	u.stale = d.Stale
	return u, d, err
}

// storedEntries returns a history's entries from one time to before another, as in Difference.Stale, and their digests by ID.
func (q *session) storedEntries(history int64, from, until model.Time) (entries []model.Entry, digests map[string]int64) {
	digests = map[string]int64{}
	var e model.Entry
	var digest int64
	q.each("SELECT id, time, kind, verdict, notable, digest FROM entries "+
		"WHERE history_id = $1 AND time >= $2 AND time < $3 ORDER BY time",
		list(history, int64(from), int64(until)), list(&e.ID, &e.Time, &e.Kind, &e.Verdict, &e.Notable, &digest), func() {
			entries, digests[e.ID] = append(entries, e), digest
		})
	return entries, digests
}

// Save stores updates in one transaction, and clears their histories' marks. Judging takes no lock: instead Save returns
// the keys of the histories that anything touched since they were loaded, and leaves those alone. It also passes over those
// that a newer aksdrift has judged.
func (s *Store) Save(ctx context.Context, updates []*Update) (stale []string, err error) {
	err = s.write(ctx, func(q *session) {
		stale = nil
		for _, u := range updates {
			if u.replay.rules <= model.Rules && !q.saveIfFresh(u) {
				stale = append(stale, u.replay.Key)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return stale, nil
}

func (q *session) saveIfFresh(u *Update) (saved bool) {
	id, j := historyID(u.replay.Key), u.judgement
	spelled := j.State.Get("id").Text()
	if !strings.EqualFold(spelled, u.replay.Key) {
		spelled = ""
	}
	updated := q.exec(`UPDATE histories SET revision = revision + 1, dirty_from = NULL, rules = $3, checkpoint_time = $4,
		gone = $5, pool = $6, resource = coalesce(nullif($7, ''), resource) WHERE id = $1 AND revision = $2`,
		id, u.replay.revision, model.Rules, int64(j.CheckpointTime), flag(j.Gone), model.ValidText(j.Pool), model.ValidText(spelled))
	if updated == 0 {
		return false
	}
	q.saveState(id, j)
	q.saveMissingBodies(&u.replay)
	q.addFormerIDs(u.FormerIDs)
	q.deleteEntries(id, u.stale)
	q.insert(u.rows.texts.rows, u.rows.actors, u.rows.templates, u.rows.entries, u.rows.changes)
	q.markForAnalysis(u.AnalyseFrom, id)
	return true
}

func (q *session) saveState(history int64, j model.Judgement) {
	var latest []byte
	if j.State != nil {
		var err error
		latest, err = j.State.MarshalJSON()
		q.check(err)
	}
	state := newTable("states", "history_id, codec, latest, checkpoint")
	state.conflict = "(history_id) DO UPDATE SET codec = excluded.codec, latest = excluded.latest, checkpoint = excluded.checkpoint"
	state.add(history, codec, pack(latest), pack(j.Checkpoint))
	links := newTable("links", "history_id, subject, target, tie")
	for _, l := range j.Links {
		links.add(history, clip(l.Subject), clip(l.Target), int64(l.Basis))
	}
	failed := newTable("failed_states", "history_id, part, from_time, to_time")
	for _, f := range j.WasFailed {
		failed.add(history, model.ValidText(string(f.Part)), int64(f.From), int64(f.To))
	}
	q.exec("DELETE FROM links WHERE history_id = $1", history)
	q.exec("DELETE FROM failed_states WHERE history_id = $1", history)
	q.insert(state, links, failed)
}

// clip keeps text within what Postgres can index. No real ID is so long.
func clip(text string) string { return text[:min(len(text), 1000)] }
