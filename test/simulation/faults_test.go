package simulation

import (
	"fmt"
	"slices"
	"time"

	"aksdrift/diffing"
	"aksdrift/model"
)

// fault is one way of spoiling evidence.
type fault struct {
	name string
	// strikes reports whether the fault can happen to a piece.
	strikes func(piece) bool
	// whole tells that it spoils all such pieces of a happening, and not just one.
	whole bool
	// often tells that it strikes one time in two, and not one in six.
	often bool
	// spoil returns what the piece becomes. It must copy a row, record or snapshot before it edits one.
	spoil func(dice, piece) []piece
}

var faults = []fault{
	{name: "lost row", strikes: isRow, spoil: lose},
	{name: "late row", strikes: isRow, spoil: delay},
	{name: "repeated row", strikes: isRow, spoil: repeat},
	{name: "lost write", strikes: isRow, whole: true, spoil: lose},
	{name: "late write", strikes: isRow, whole: true, spoil: delay},
	{name: "lost bodies", strikes: hasBody, whole: true, often: true, spoil: dropBodies},
	{name: "slow log", strikes: isRow, whole: true, spoil: lag},
	{name: "slow record", strikes: isRecord, spoil: lag},
	{name: "lost record", strikes: isRecord, spoil: lose},
	{name: "late record", strikes: isRecord, spoil: delay},
	{name: "repeated record", strikes: isRecord, spoil: repeat},
	{name: "record sent again", strikes: isRecord, spoil: sendAgain},
	{name: "cut record", strikes: isRecord, spoil: cut},
	{name: "misdated record", strikes: isRecord, spoil: misdate},
	{name: "lost snapshot", strikes: isSnapshot, spoil: lose},
	{name: "late snapshot", strikes: isSnapshot, spoil: delay},
	{name: "repeated snapshot", strikes: isSnapshot, spoil: repeat},
}

func isRow(p piece) bool      { return p.row != nil }
func hasBody(p piece) bool    { return isRow(p) && (p.row.Request != nil || p.row.Response != nil) }
func isRecord(p piece) bool   { return p.record != nil }
func isSnapshot(p piece) bool { return p.snapshot != nil }

func lose(_ dice, p piece) []piece {
	p.lost = true
	return []piece{p}
}

func dropBodies(_ dice, p piece) []piece {
	row := *p.row
	row.Request, row.Response, p.row = nil, nil, &row
	return []piece{p}
}

// lag stays within the time that a collection allows for.
func lag(d dice, p piece) []piece {
	p.arrives = p.arrives.Add(pick(d, 3*time.Minute, 15*time.Minute))
	return []piece{p}
}

// delay may hold a piece back for days, which is behind the point from which later runs judge.
func delay(d dice, p piece) []piece {
	p.arrives = p.arrives.Add(pick(d, 30*time.Minute, 4*time.Hour, 3*day))
	return []piece{p}
}

func repeat(d dice, p piece) []piece { return append(delay(d, p), p) }

// sendAgain gives the copy a time of its own. It may not say who made the change.
func sendAgain(d dice, p piece) []piece {
	again, record := p, *p.record
	after := pick(d, time.Second, 10*time.Minute, 40*time.Minute)
	record.Time, again.arrives, again.record = record.Time.Add(after), p.arrives.Add(after), &record
	if d.oneIn(2) {
		record.Correlation, record.Caller = "", model.Caller{}
	}
	return []piece{p, again}
}

// cut leaves some of a record's paths out, and says so in one of the two ways that Azure has.
func cut(d dice, p piece) []piece {
	record := *p.record
	record.Edits = slices.DeleteFunc(slices.Clone(record.Edits), func(diffing.Edit) bool { return d.oneIn(2) })
	if record.Cut = len(record.Edits) == 0 || d.oneIn(2); !record.Cut {
		record.Edits[0].Truncated = true
	}
	p.record = &record
	return []piece{p}
}

// misdate makes a record lag more than the next ones may, so that only the snapshot IDs tell their order.
func misdate(d dice, p piece) []piece {
	record, by := *p.record, pick(d, 45*time.Second, 3*time.Minute)
	record.Time, p.arrives, p.record = record.Time.Add(by), p.arrives.Add(by), &record
	return []piece{p}
}

// spoiled returns a happening after a fault has had its chance at it. Its words then say what went wrong.
func (f fault) spoiled(h happening) happening {
	seed := uint64(model.Digest(f.name)) // A new fault leaves the throws of the others as they were.
	d := newDice(h.seed, seed)
	var struck []int
	for i, p := range h.pieces {
		if f.strikes(p) {
			struck = append(struck, i)
		}
	}
	odds := 6
	if f.often {
		odds = 2
	}
	if len(struck) == 0 || !d.oneIn(odds) {
		return h
	}
	if !f.whole {
		struck = []int{pick(d, struck...)}
	}
	var pieces []piece
	for i, p := range h.pieces {
		if slices.Contains(struck, i) {
			pieces = append(pieces, f.spoil(newDice(h.seed+1, seed), p)...)
		} else {
			pieces = append(pieces, p)
		}
	}
	h.what += "; " + f.name
	if row := h.pieces[struck[0]].row; row != nil && !f.whole {
		h.what += fmt.Sprintf(" (%s)", row.Status)
	}
	h.pieces = pieces
	return h
}

// spoil returns one resource's evidence after the faults have struck, but for the ways of spoiling that are left out.
func spoil(evidence []happening, faults []fault) []happening {
	spoiled := slices.Clone(evidence)
	for i := range spoiled {
		for _, f := range faults {
			spoiled[i] = f.spoiled(spoiled[i])
		}
	}
	for i, h := range slices.Backward(spoiled) { // What is left out depends on the evidence that follows.
		for _, is := range leftOut {
			if is(h, spoiled[i+1:]) {
				spoiled[i] = evidence[i]
			}
		}
	}
	return spoiled
}
