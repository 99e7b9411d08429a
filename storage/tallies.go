package storage

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Class is what a report tells apart when it counts entries.
type Class struct {
	Kind    model.Kind    `json:"kind"`
	Verdict model.Verdict `json:"verdict"`
	Reason  string        `json:"reason,omitempty"`
	// Routine is the kind of churn, and Service the Kubernetes Service that it concerns.
	Routine string `json:"routine,omitempty"`
	Service string `json:"service,omitempty"`
	// The rest is set for no-ops and probable no-ops alone. Fields are the names of the properties that seemed to
	// differ, with spaces between.
	NoOpReason string      `json:"cause,omitempty"`
	Actor      model.Actor `json:"actor,omitzero"`
	Resource   string      `json:"resource,omitempty"`
	Fields     string      `json:"fields,omitempty"`
}

// Class returns the class that the entry is counted in.
func (e AnnotatedEntry) Class() Class {
	c := Class{Kind: e.Kind, Verdict: e.Verdict, Reason: e.Reason, Routine: e.Annotation.Routine}
	if c.Routine != "" {
		for _, change := range e.Changes {
			c.Service = cmp.Or(c.Service, e.Annotation.Changes[change.Path].Service)
		}
	}
	switch {
	case e.Kind != model.KindWrite:
	case e.Verdict == model.NoOp:
		c.NoOpReason, c.Actor, c.Resource = e.NoOpReason(), e.Actor, e.Resource
		c.Fields = fieldsWithReason(e.Entry, c.NoOpReason)
	case e.Reason == model.ReasonNoChange:
		c.NoOpReason, c.Actor, c.Resource = e.Reason, e.Actor, e.Resource
	}
	return c
}

func fieldsWithReason(e model.Entry, reason string) string {
	var fields []string
	for _, r := range slices.Concat(e.Suppressed, e.Unknown) {
		if r.Reason == reason && reason != diffing.UserRule && !strings.HasSuffix(string(r.Path), "]") {
			fields = append(fields, string(r.Path[strings.LastIndexByte(string(r.Path), '.')+1:]))
		}
	}
	return strings.Join(lists.Distinct(fields), " ")
}

// Tally counts a history's entries of one class. Those of a whole hour are counted together, at its start.
type Tally struct {
	History string
	Class   *Class
	Time    model.Time
	Count   int
}

// Tallies passes to visit the counts of the entries that a selection's period and histories hold. Where exact is set,
// each entry is passed at its own time.
func (s *Store) Tallies(ctx context.Context, sel Selection, exact bool, visit func(Tally)) error {
	// No second try, since what was counted cannot be taken back.
	return s.named(s.attempt(ctx, readOnly, func(q *session) {
		const hour = model.Time(time.Hour / time.Microsecond)
		from, to := max(sel.Period.From, 0), sel.Period.To
		firstHour, endOfHours := (from+hour-1)/hour*hour, (to+1)/hour*hour
		if exact || firstHour >= endOfHours {
			q.tallyEntries(sel, from, to, visit)
			return
		}
		q.tallyEntries(sel, from, firstHour-1, visit)
		q.tallyHours(sel, firstHour, endOfHours, visit)
		q.tallyEntries(sel, endOfHours, to, visit)
	}))
}

func (q *session) tallyEntries(sel Selection, from, to model.Time, visit func(Tally)) {
	if from > to {
		return
	}
	for _, e := range q.entries(Selection{Period: model.Interval{From: from, To: to}, Histories: sel.Histories}.where()) {
		visit(Tally{e.History, new(e.Class()), e.Time, 1})
	}
}

func (q *session) tallyHours(sel Selection, from, until model.Time, visit func(Tally)) {
	type row struct {
		history, class, day int64
		hours               []byte
	}
	var rows []row
	var r row
	where := &condition{}
	where.and("history_id IN (%s) AND day >= %s AND day < %s", sel.historyIDs(where), where.time(from.Midnight()), where.time(until))
	q.each("SELECT history_id, class_id, day, hours FROM tallies WHERE "+where.String(), where.args,
		list(&r.history, &r.class, &r.day, &r.hours), func() {
			q.want(r.class)
			rows = append(rows, r)
		})
	q.loadTexts()
	class, keys := decoded[*Class](q), q.historyKeys(lists.Map(rows, func(r row) int64 { return r.history }))
	for _, r := range rows {
		for at, rest := model.Time(r.day), r.hours; len(rest) > 0 && q.err == nil; at = at.Add(time.Hour) {
			count, size := binary.Uvarint(rest)
			rest = rest[max(size, 1):]
			if count > 0 && at >= from && at < until {
				visit(Tally{keys[r.history], class(r.class), at, int(count)})
			}
		}
	}
}

type tallyKey struct {
	history string
	day     model.Time
	class   Class
}

type tallies map[tallyKey]*[24]uint64

func (t tallies) add(e AnnotatedEntry) {
	key := tallyKey{e.History, e.Time.Midnight(), e.Class()}
	if t[key] == nil {
		t[key] = new([24]uint64)
	}
	t[key][e.Time.UTC().Hour()]++
}

func (q *session) replaceTallies(histories map[string]bool, from model.Time, counted tallies) {
	where := &condition{}
	where.and("history_id IN (%s) AND day >= %s", where.histories(lists.SortedKeys(histories)), where.time(from))
	q.exec("DELETE FROM tallies WHERE "+where.String(), where.args...)
	rows, texts := newTable("tallies", "history_id, day, class_id, hours"), q.interner()
	classIDs := map[Class]int64{}
	for key, counts := range counted {
		if _, known := classIDs[key.class]; !known {
			classIDs[key.class] = texts.text(string(q.encode(key.class)))
		}
		var hours []byte
		for _, count := range counts {
			hours = binary.AppendUvarint(hours, count)
		}
		rows.add(historyID(key.history), int64(key.day), classIDs[key.class], hours)
	}
	q.insert(texts.rows, rows)
}
