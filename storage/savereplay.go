package storage

import (
	"context"
	"fmt"
	"strings"

	"aksdrift/audit/judge"
	"aksdrift/model"
)

// Save replaces what a replay to the end has judged anew, and clears the history's mark. Judging takes no lock:
// instead Save fails with ErrStale if anything touched the history since it was loaded.
func (s *Store) Save(ctx context.Context, r *Replay, j judge.Judgement) error {
	if r.rules > model.Rules {
		return s.named(fmt.Errorf("%s: %w", r.Key, ErrNewerRules))
	}
	stale, err := s.SaveAll(ctx, []Judged{r.Judged(j)})
	if len(stale) > 0 {
		return s.named(ErrStale)
	}
	return err
}

// Judged is a judgement that waits to be saved.
type Judged struct {
	replay    Replay
	judgement judge.Judgement
}

// Judged returns what SaveAll needs of the replay, which is none of its evidence.
func (r *Replay) Judged(j judge.Judgement) Judged {
	judged := Judged{*r, j}
	judged.replay.Evidence = model.Evidence{Key: r.Key, Checkpoint: r.Checkpoint}
	return judged
}

// SaveAll is Save for many histories in one transaction. It returns the keys of those that had changed meanwhile, and
// passes over those that a newer aksdrift has judged.
func (s *Store) SaveAll(ctx context.Context, all []Judged) (stale []string, err error) {
	err = s.write(ctx, func(q *session) {
		stale = nil
		for _, j := range all {
			if j.replay.rules <= model.Rules && !q.saveIfFresh(&j.replay, j.judgement) {
				stale = append(stale, j.replay.Key)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return stale, nil
}

func (q *session) saveIfFresh(r *Replay, j judge.Judgement) (saved bool) {
	id := historyID(r.Key)
	if j.Checkpoint == nil && !r.rebuild {
		j.Checkpoint, j.CheckpointTime = r.Checkpoint, r.From
	}
	spelled := j.State.Get("id").Text()
	if !strings.EqualFold(spelled, r.Key) {
		spelled = ""
	}
	updated := q.exec(`UPDATE histories SET revision = revision + 1, dirty_from = NULL, rules = $3, checkpoint_time = $4,
		gone = $5, pool = $6, resource = coalesce(nullif($7, ''), resource) WHERE id = $1 AND revision = $2`,
		id, r.revision, model.Rules, int64(j.CheckpointTime), flag(j.Gone), model.ValidText(j.Pool), model.ValidText(spelled))
	if updated == 0 {
		return false
	}

	var latest []byte
	if j.State != nil {
		var err error
		latest, err = j.State.MarshalJSON()
		q.check(err)
	}
	state := newTable("states", "history_id, codec, latest, checkpoint")
	state.conflict = "(history_id) DO UPDATE SET codec = excluded.codec, latest = excluded.latest, checkpoint = excluded.checkpoint"
	state.add(id, codec, pack(latest), pack(j.Checkpoint))
	links := newTable("links", "history_id, subject, target, tie")
	for _, l := range j.Links {
		links.add(id, clip(l.Subject), clip(l.Target), int64(l.Basis))
	}
	q.exec("DELETE FROM links WHERE history_id = $1", id)
	q.insert(state, links)
	q.saveMissingBodies(r)

	from, entries := r.From, j.Entries
	if r.rebuild {
		from, entries = Beginning, append(q.keptEntries(id), entries...)
	}
	q.markForAnalysis(q.replaceEntries(r, from, entries), id)
	return true
}

// clip keeps text within what Postgres can index. No real ID is so long.
func clip(text string) string { return text[:min(len(text), 1000)] }
