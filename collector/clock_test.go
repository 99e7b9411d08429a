package collector_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/test/standin"
)

// setClockOff puts this machine's clock off Azure's, and lets time pass while the collector waits.
func (s *site) setClockOff(by time.Duration) {
	s.options.Now = func() time.Time { return s.Now().Add(by) }
	s.options.Sleep = func(_ context.Context, d time.Duration) error {
		s.pass(d)
		return nil
	}
}

func TestAzuresClockDatesSnapshotsAndEndsCoverage(t *testing.T) {
	const ms = time.Millisecond
	for off, mostLate := range map[time.Duration]time.Duration{
		0: 0, -400 * ms: 100 * ms, -8250 * ms: 100 * ms, 8250 * ms: 100 * ms, -3 * time.Hour: 100 * ms, 3 * time.Hour: 100 * ms,
		400 * ms: 400 * ms, // which a header that is a little old would explain as well
	} {
		for _, fraction := range []time.Duration{0, 330 * ms, 990 * ms} {
			s := newSite(t)
			s.pass(fraction)
			s.setClockOff(off)
			mentions(t, s.collect())
			same(t, len(s.warnings) > 0, off.Abs() > time.Minute)
			times := []model.Time{s.store.Snapshots[0].Time, s.store.Snapshots[1].Time}
			for _, c := range s.store.Batch.Coverage {
				if !c.Feed.GivesSnapshots() {
					times = append(times, c.To.Add(model.Lag))
				}
			}
			for _, at := range times {
				if late := at.Sub(model.TimeOf(s.Now())); late < 0 || late > mostLate {
					t.Errorf("with a clock %s off, %s into a second, a date is %s late", off, fraction, late)
				}
			}
		}
	}
}

func TestWorkspaceAloneGoesByAzuresClock(t *testing.T) {
	s := newSite(t)
	s.options.Subscriptions = nil
	s.setClockOff(2 * time.Hour)
	mentions(t, s.collect())
	same(t, s.store.Batch.Coverage[0].To.Add(model.Lag).Sub(model.TimeOf(s.Now())).Abs() <= time.Second, true)
}

func TestAnswersWithNoDateLeaveThisMachinesClock(t *testing.T) {
	s := newSite(t)
	s.setClockOff(time.Minute)
	s.fault(func(out http.ResponseWriter, _ standin.Request) bool {
		out.Header()["Date"] = nil
		return false
	})
	mentions(t, s.collect())
	same(t, s.store.Snapshots[0].Time, model.TimeOf(s.options.Now()))
}

func TestPagesThatShareASnapshotHaveTheTimeOfTheLast(t *testing.T) {
	s := newSite(t)
	s.addCluster("a", "a")
	s.addCluster("b", "b")
	s.Edit(func(w *standin.World) {
		w.Fault = func(_ http.ResponseWriter, r standin.Request) bool {
			if strings.HasSuffix(r.Path, arm.TypeCluster) && r.Skip > 0 {
				w.Now = w.Now.Add(500 * time.Millisecond)
			}
			return false
		}
	})
	mentions(t, s.collect())
	same(t, len(s.store.Snapshots[0].Reads), 3)
	same(t, s.store.Snapshots[0].Time, model.TimeOf(s.Now()))
}
