package collector

import (
	"errors"
	"slices"
	"time"

	"aksdrift/collector/internal/azure"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Where the halving of a window ends. Each query that times out takes minutes, and one of a short window is not slow
// for its length.
const (
	shortestPartial  = time.Second
	shortestTimedOut = 10 * time.Minute
)

// windowing says how a log is cut into queries.
type windowing struct {
	// retention is the farthest back that Azure can be asked for it.
	retention time.Duration
	// overlap is read again before a gap, for rows that came later than model.Lag.
	overlap time.Duration
	// step is the longest window, and so the most that a failure can cost.
	step time.Duration
}

// windows returns what a run must read of a log of which covered is stored. The newest comes first, so that an old
// window that keeps failing does not hold up the present.
func (w windowing) windows(r *run, covered []model.Interval) []model.Interval {
	oldest := r.now.Add(-w.retention)
	wanted := model.Interval{From: max(r.since(), oldest), To: r.now}
	var windows []model.Interval
	for _, gap := range wanted.Gaps(r.trusted(covered)) {
		if gap.From > wanted.From {
			gap.From = max(gap.From.Add(-w.overlap), oldest)
		}
		for from := gap.From; from < gap.To; from = from.Add(w.step) {
			windows = append(windows, model.Interval{From: from, To: min(from.Add(w.step), gap.To)})
		}
	}
	slices.Reverse(windows)
	return windows
}

// trusted returns the part of covered that is not read again. The first run of a day goes over the day of the last
// run and the one before it, so that a row of 23:59 too has had a whole day to arrive.
func (r *run) trusted(covered []model.Interval) []model.Interval {
	if r.options.ReadAgain || len(covered) == 0 {
		return nil
	}
	lastRun := slices.Max(lists.Map(covered, func(i model.Interval) model.Time { return i.To })).Add(model.Lag)
	if lastRun >= r.now.Midnight() {
		return covered
	}
	again := lastRun.Midnight().Add(-day)
	earlier := lists.Filter(covered, func(i model.Interval) bool { return i.From < again })
	return lists.Map(earlier, func(i model.Interval) model.Interval { return model.Interval{From: i.From, To: min(i.To, again)} })
}

// readInHalves reads each window, and the newer and then the older half of one that is too much for one query.
func readInHalves(windows []model.Interval, read func(model.Interval) error) error {
	for _, window := range windows {
		err := read(window)
		length := window.To.Sub(window.From)
		if errors.Is(err, azure.ErrPartial) && length > shortestPartial || azure.TimedOut(err) && length > shortestTimedOut {
			middle := window.From.Add(length / 2)
			err = readInHalves([]model.Interval{{From: middle, To: window.To}, {From: window.From, To: middle}}, read)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settled returns the part of a window of which Azure has had time to show every row. It may be empty.
func (r *run) settled(window model.Interval) model.Interval {
	return model.Interval{From: window.From, To: min(window.To, r.now.Add(-model.Lag))}
}
