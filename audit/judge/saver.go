package judge

import (
	"cmp"
	"slices"
	"time"

	"aksdrift/model"
)

// saver keeps the checkpoints that replay could begin from with the same result. It takes a daily one at midnight, and a
// recent one at each of the last few full hours, or as soon after that as no write is left to decide. If a write at 23:30
// waits for the read at 00:10, that is at 00:10.
type saver struct {
	// earliest holds, for each step, the earliest time that it or any later step bears on.
	earliest []model.Time
	// dailyPeriod and recentPeriod are when the next checkpoint of each kind may lie.
	dailyPeriod, recentPeriod model.Interval
	daily                     *checkpoint
	recent                    []candidate
	sawUnfinished             bool
}

// candidate is a recent checkpoint that later steps may yet rule out.
type candidate struct {
	*checkpoint
	lookedTo model.Time
	// doubts is how many the judge had cast by then.
	doubts int
}

// recentSearch is how far back from the end of the evidence a recent checkpoint is looked for.
const recentSearch = 12 * time.Hour

func newSaver(j *judge, dailyBy, completeTo model.Time) *saver {
	s := &saver{earliest: make([]model.Time, len(j.steps)+1)}
	s.earliest[len(j.steps)] = max(dailyBy, completeTo)
	for i, step := range slices.Backward(j.steps) {
		from := step.from
		if step.kind == stepRecord {
			from = min(from, step.record.Time)
		}
		s.earliest[i] = min(s.earliest[i+1], from)
	}
	began := cmp.Or(j.latest, s.earliest[0])
	s.dailyPeriod = model.Interval{From: began + 1, To: dailyBy}
	s.recentPeriod = model.Interval{From: max(began+1, completeTo.Add(-recentSearch)), To: completeTo.Add(-lookAhead)}
	return s
}

// consider saves the judge's memory if a new day or hour has begun, and some time of it lies between all that is done and
// all that is not.
func (s *saver) consider(j *judge) {
	s.withdrawIfUnfinished(j)
	if saved := j.saveIn(s.dailyPeriod, 24*time.Hour, s.earliest[j.next]); saved != nil {
		s.daily, s.dailyPeriod.From = saved, saved.Time+1
	}
	if saved := j.saveIn(s.recentPeriod, time.Hour, s.earliest[j.next]); saved != nil {
		s.recent, s.recentPeriod.From = append(s.recent, candidate{saved, j.lookedTo, len(j.doubted)}), saved.Time+1
	}
}

// saveIn returns a checkpoint within a period and no later than the next step, if a full day or hour has come in that time.
func (j *judge) saveIn(period model.Interval, unit time.Duration, nextStep model.Time) *checkpoint {
	by := min(period.To, nextStep)
	if by <= j.latest || by < period.From || by.Truncate(unit) < period.From {
		return nil
	}
	at := max(by.Truncate(unit), j.latest+1)
	// Until a whole document has been seen, the first one may still change how the life began.
	mayGoOn := func(r recentWrite) bool { return r.spans(at) }
	unanchored := !j.State.Knows("") && (j.State != nil || slices.ContainsFunc(j.Recent, mayGoOn))
	if j.latest == 0 || j.unfinished || unanchored || j.Recent.awaitsVerdict() {
		return nil
	}
	saved := &checkpoint{Time: at, memory: j.memory, Snapshot: j.chain.snapshotAt(at)}
	saved.Recent = slices.Clone(j.Recent)
	saved.Links = slices.Clone(j.Links)
	return saved
}

// withdrawIfUnfinished gives up a daily checkpoint that lies between an unfinished write and earlier ones, since its
// response may yet cast doubt on them.
func (s *saver) withdrawIfUnfinished(j *judge) {
	if !j.unfinished || s.daily == nil || s.sawUnfinished {
		return
	}
	s.sawUnfinished = true
	if slices.ContainsFunc(j.Recent, func(r recentWrite) bool { return r.open() && r.Start < s.daily.Time && r.inReach(j.latest) }) {
		s.daily = nil
	}
}

// bestRecent returns the latest recent checkpoint that rests on complete evidence alone, or nil.
func (s *saver) bestRecent(j *judge, h model.Evidence, writes []*write) *checkpoint {
	for _, c := range slices.Backward(s.recent) {
		until := max(c.Time, c.lookedTo).Add(lookAhead)
		if until <= h.CompleteTo && !doubtsBefore(j.doubted[c.doubts:], c.Time) {
			c.Proviso = j.provisoOf(c.Time, until, h, writes)
			return c.checkpoint
		}
	}
	return nil
}

func doubtsBefore(doubted []model.Time, t model.Time) bool {
	return slices.ContainsFunc(doubted, func(start model.Time) bool { return start < t })
}
