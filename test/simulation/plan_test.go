package simulation

import (
	"cmp"
	"slices"
	"time"

	"aksdrift/model"
)

const day = 24 * time.Hour

type stepKind int

const (
	stepAction stepKind = iota
	stepSnapshot
	stepRun
)

// step is something planned for a time. Its seed is its own, so that it stays much the same when other steps are dropped.
type step struct {
	kind   stepKind
	at     model.Time
	number int
	seed   uint64
}

// plan is all that a seed decides.
type plan struct {
	azure  azure
	faults []fault
	steps  []step
}

func newPlan(seed uint64) plan {
	d := newDice(seed, 0)
	p := plan{azure: azure{
		LogsBodies: d.oneIn(2), GivesRecords: !d.oneIn(4), CorrelatesRecords: d.oneIn(2), RecordsProgress: d.oneIn(2),
		Skew: pick(newDice(seed, 1), 0, 0, -12*time.Second, -4*time.Second, 8*time.Second),
	}}
	for _, f := range faults {
		// With all faults at once, little would be left to say.
		if newDice(seed, uint64(model.Digest(f.name))).oneIn(2) {
			p.faults = append(p.faults, f)
		}
	}
	add := func(kind stepKind, at model.Time) {
		p.steps = append(p.steps, step{kind, at, len(p.steps) + 1, d.Uint64()})
	}
	now := start.Add(30 * time.Minute)
	for range 30 {
		wait := pick(d, 23*time.Second, 2*time.Minute, 9*time.Minute, 40*time.Minute, 3*time.Hour, 11*time.Hour)
		now = now.Add(wait + 7*time.Second) // The odd seconds keep it off the hour, when snapshots are taken.
		add(stepAction, now)
		if d.oneIn(4) {
			run := now.Add(pick(d, 20*time.Second, 4*time.Minute, 25*time.Minute))
			add(stepSnapshot, run)
			add(stepRun, run)
		}
	}
	period := pick(d, 2*time.Hour, 6*time.Hour, day)
	for at := start; at < now.Add(period); at = at.Add(period) {
		add(stepSnapshot, at)
	}
	add(stepRun, now.Add(7*day)) // By then all that is late has come.
	slices.SortStableFunc(p.steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	return p
}

func (p plan) stepsOf(kind stepKind) []step {
	return slices.DeleteFunc(slices.Clone(p.steps), func(s step) bool { return s.kind != kind })
}

// happen returns the truth, and the spoiled evidence of it.
func (p plan) happen() (*world, []happening) {
	w := newWorld()
	for _, s := range p.stepsOf(stepAction) {
		w.finishWrites(s.at)
		d := newDice(s.seed, 0)
		pick(d, actions...)(w, moment{d, s.at, s.number})
	}
	w.finishWrites(start.Add(365 * day))
	var evidence []happening
	for _, r := range w.resources() {
		evidence = append(evidence, spoil(p.azure.tell(w, r, p.stepsOf(stepSnapshot)), p.faults)...)
	}
	return w, evidence
}

// batchOf returns what a run finds that the one before did not, in any order.
func (p plan) batchOf(pieces []piece, lastRun model.Time, run step) model.Batch {
	var batch model.Batch
	for _, i := range newDice(run.seed, 0).Perm(len(pieces)) {
		switch piece := pieces[i]; {
		case piece.lost || piece.arrives <= lastRun || piece.arrives > run.at:
		case piece.row != nil:
			batch.Events = append(batch.Events, *piece.row)
		case piece.record != nil:
			batch.Records = append(batch.Records, *piece.record)
		default:
			batch.Snapshots = append(batch.Snapshots, *piece.snapshot)
		}
	}
	cover := func(feed model.Feed) {
		batch.Coverage = append(batch.Coverage, model.Coverage{
			Feed: feed, Scope: subscription, Types: model.AnyType, Interval: model.Interval{From: start, To: run.at.Add(-model.Lag)},
		})
	}
	cover(model.FeedActivityLog)
	if p.azure.GivesRecords {
		cover(model.FeedChanges)
	}
	return batch
}
