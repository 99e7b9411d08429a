package audit

import (
	"encoding/json"
	"slices"
)

// checkpoint is a judge's memory at a midnight. Seals hold one, so its form must stay readable.
type checkpoint struct {
	Time Time `json:"time"`
	memory
	Taken []taken `json:"taken,omitempty"`
}

// taken names evidence from a checkpoint's time on that belongs to what came before, such as a write's last rows.
type taken struct {
	Time   Time  `json:"time"`
	Digest int64 `json:"digest,string"`
}

// resume starts from the history's checkpoint, and drops the evidence that is behind it.
func (j *judge) resume(h *History) error {
	if h.Checkpoint == nil {
		j.linkKey()
		return nil
	}
	var saved checkpoint
	if err := json.Unmarshal(h.Checkpoint, &saved); err != nil {
		return err
	}
	j.memory, j.latest, j.taken = saved.memory, saved.Time, saved.Taken
	behind := func(t Time, digest func() int64) bool {
		return t < saved.Time || slices.ContainsFunc(saved.Taken, func(e taken) bool { return e.Time == t && e.Digest == digest() })
	}
	h.Events = slices.DeleteFunc(slices.Clone(h.Events), func(e Event) bool { return behind(e.Time, e.Digest) })
	h.Records = slices.DeleteFunc(slices.Clone(h.Records), func(r Record) bool { return behind(r.Time, r.Digest) })
	h.Snapshots = slices.DeleteFunc(slices.Clone(h.Snapshots), func(s Snapshot) bool { return s.Time < saved.Time })
	return nil
}

// saver keeps the latest checkpoint that replay could begin from with the same result.
type saver struct {
	// earliest holds, for each step, the earliest time that it or any later step bears on.
	earliest []Time
	best     *checkpoint
}

func newSaver(j *judge, by Time) *saver {
	s := &saver{earliest: make([]Time, len(j.steps)+1)}
	s.earliest[len(j.steps)] = by
	for i, step := range slices.Backward(j.steps) {
		from := step.from
		if step.kind == stepRecord {
			from = min(from, step.record.Time)
		}
		s.earliest[i] = min(s.earliest[i+1], from)
	}
	return s
}

// consider saves the judge's memory if a midnight lies between all that is done and all that is not.
func (s *saver) consider(j *judge) {
	if s.earliest[j.next] <= j.latest {
		return
	}
	midnight := s.earliest[j.next].Midnight()
	// Until a whole document has been seen, the first one may still change how the life began.
	unanchored := j.State != nil && !j.State.Knows("")
	if midnight <= j.latest || j.latest == 0 || j.unfinished || unanchored || j.Recent.awaitsVerdict() {
		return
	}
	s.best = &checkpoint{Time: midnight, memory: j.memory}
	s.best.Recent, s.best.Links = slices.Clone(j.Recent), slices.Clone(j.Links)
}

func (s *saver) encode(j *judge) ([]byte, Time, error) {
	if s.best == nil {
		return nil, 0, nil
	}
	take := func(t Time, digest func() int64) {
		if t >= s.best.Time {
			s.best.Taken = append(s.best.Taken, taken{t, digest()})
		}
	}
	for _, e := range j.taken {
		take(e.Time, func() int64 { return e.Digest })
	}
	for _, step := range j.steps {
		switch {
		case step.time >= s.best.Time:
		case step.kind == stepBegin:
			for _, row := range step.write.rows {
				take(row.Time, row.Digest)
			}
		case step.kind == stepRecord:
			for _, r := range append([]*Record{step.record}, step.repeats...) {
				take(r.Time, r.Digest)
			}
		}
	}
	data, err := json.Marshal(s.best)
	return data, s.best.Time, err
}
