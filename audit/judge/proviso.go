package judge

import (
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// ErrReachesBack tells that new evidence may alter what came before a recent checkpoint, so that replay must begin earlier.
var ErrReachesBack = errors.New("new evidence reaches back before it")

const (
	// lookAhead is how long after a write's end reads and change records go into its verdict.
	lookAhead = 2 * settleWindow
	// recentLife is how long recent checkpoints follow one another. A longer replay then moves the daily one on.
	recentLife = 24 * time.Hour
)

// proviso names the later evidence that bears on what came before a recent checkpoint. The checkpoint holds while that
// evidence stays as it was. One at 09:00 outlasts a write at 12:10 with a correlation ID of its own, but not the last row,
// at 12:10, of a write that began at 08:50.
type proviso struct {
	// All evidence bears on it up to Until, and after Expires.
	Until   model.Time `json:"until"`
	Expires model.Time `json:"expires"`
	// Change records do up to RecordsUntil, since the next one tells whether any is missing around a write.
	RecordsUntil model.Time `json:"recordsUntil"`
	// Rows and records do at any time if they have the correlation ID of an earlier row. These are hashes of those, in order.
	Correlations []uint32 `json:"correlations,omitempty"`
	// Digest is of all that evidence.
	Digest int64 `json:"digest,string"`
}

func hashCorrelation(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

// provisoOf returns the proviso of a checkpoint whose steps have looked no further than until.
func (j *judge) provisoOf(at, until model.Time, h model.Evidence, writes []*write) *proviso {
	p := proviso{Expires: h.CompleteTo.Add(recentLife)}
	if j.resumed.Proviso != nil {
		p = *j.resumed.Proviso
	}
	p.Until = max(p.Until, until)
	for _, w := range writes {
		if w.entry.Time < at && w.mayChange() && !w.failed && len(w.changes) == 0 {
			p.RecordsUntil = max(p.RecordsUntil, j.chain.decisiveTime(w))
		}
	}
	for i := range h.Events {
		if row := &h.Events[i]; row.Time <= p.Until && at.Sub(row.Time) <= model.LongestWrite {
			p.Correlations = append(p.Correlations, hashCorrelation(row.Correlation))
		}
	}
	p.Correlations = lists.Distinct(p.Correlations)
	p.Digest = p.digestOf(h, at)
	return &p
}

// digestOf hashes the evidence from a time on that the proviso names, whatever its order and repeats.
func (p *proviso) digestOf(h model.Evidence, from model.Time) int64 {
	bears := func(t model.Time) bool { return t <= p.Until || t > p.Expires }
	correlated := func(id string) bool {
		_, found := slices.BinarySearch(p.Correlations, hashCorrelation(id))
		return found
	}
	var digests []int64
	for i := range h.Events {
		if row := &h.Events[i]; row.Time >= from && (bears(row.Time) || correlated(row.Correlation)) {
			digests = append(digests, row.Digest())
		}
	}
	for i := range h.Records {
		r := &h.Records[i]
		if r.Time >= from && (bears(r.Time) || r.Time <= p.RecordsUntil || r.Correlation != "" && correlated(r.Correlation)) {
			digests = append(digests, model.Digest(decimal(r.Digest()), r.PreviousSnapshot, r.NewSnapshot))
		}
	}
	for _, s := range h.Snapshots {
		if s.Time >= from && bears(s.Time) {
			for _, read := range s.Reads {
				digests = append(digests, model.Digest(decimal(s.Time), s.APIVersion, read.Resource, read.Body.KeyText()))
			}
		}
	}
	return model.Digest(lists.Map(lists.Distinct(digests), decimal)...)
}
