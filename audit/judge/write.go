package judge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

const (
	// sameStart is how far apart the Started rows of one write may be, as sources' clocks differ.
	sameStart = time.Second

	// atOnce is how soon an error must answer a request for Azure to have done nothing.
	atOnce = time.Minute
)

// write is the rows of one write, action or context event, and what judging has made of it so far.
type write struct {
	entry model.Entry
	rows  []*model.Event
	key   writeKey
	verb  string
	scope diffing.Path // the child that it addressed, or empty
	// end is the time of the first terminal row or, where the write has not ended, of the last row.
	end           model.Time
	ended, failed bool
	accepted      bool // Azure took it up as a long operation
	made          bool // Azure answered 201
	foundNothing  bool // Azure answered a delete with 204
	refused       bool // Azure turned it down at once, so that it changed nothing
	request       *diffing.Body
	caller        model.Caller
	hasRecords    bool
	// unshown has, for the documents before it and for those after it, what it can set and they cannot show.
	unshown [][]diffing.Reason
	outcome
}

var stages = map[model.Status]int{model.Started: -2, model.Accepted: -1}

// groupRows turns rows into writes, in the order in which they began.
func groupRows(events []model.Event) []*write {
	rows := make([]*model.Event, len(events))
	for i := range events {
		rows[i] = &events[i]
	}
	slices.SortFunc(rows, compareRows)
	rows = slices.CompactFunc(rows, func(a, b *model.Event) bool { return compareRows(a, b) == 0 })

	latest := map[writeKey]*write{}
	var writes []*write
	var key writeKey
	for i, row := range rows {
		if i == 0 || row.Resource != rows[i-1].Resource || row.Operation != rows[i-1].Operation {
			key = keyOfRow(row)
		}
		key.correlation = row.Correlation
		w := latest[key]
		if w == nil || !w.takes(row) {
			w = &write{key: key, verb: key.verb, entry: model.Entry{Time: row.Time}}
			latest[key] = w
			writes = append(writes, w)
		}
		w.rows = append(w.rows, row)
	}
	for _, w := range writes {
		w.summarise()
	}
	return writes
}

func keyOfRow(row *model.Event) writeKey {
	key := writeKey{strings.ToLower(row.Resource), model.VerbOf(row.Operation), row.Correlation}
	if arm.WritesTags(row.Operation) {
		key.resource += "/tags" // It may share its correlation ID with a write on the whole resource.
	}
	return key
}

func compareRows(a, b *model.Event) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return cmp.Or(stages[a.Status]-stages[b.Status], int(a.Source-b.Source), cmp.Compare(a.Digest(), b.Digest()))
}

func (w *write) takes(row *model.Event) bool {
	age := row.Time.Sub(w.entry.Time)
	return row.Correlation != "" && age <= model.LongestWrite && (row.Status != model.Started || age <= sameStart)
}

// summarise takes each fact from the best source that has it.
func (w *write) summarise() {
	for _, row := range w.rows {
		if !w.ended {
			w.end = row.Time
			w.ended = row.Status == model.Succeeded || row.Status == model.Refused
		}
	}
	e := &w.entry
	turnedDown := false
	bySource := func(a, b *model.Event) int { return int(a.Source - b.Source) }
	for _, row := range slices.SortedStableFunc(slices.Values(w.rows), bySource) {
		e.Resource = cmp.Or(e.Resource, row.Resource)
		e.Operation = cmp.Or(e.Operation, row.Operation)
		e.APIVersion = cmp.Or(e.APIVersion, row.APIVersion)
		e.CallerAddress = cmp.Or(e.CallerAddress, row.CallerAddress)
		e.Detail = cmp.Or(e.Detail, row.Detail)
		w.request = cmp.Or(w.request, row.Request)
		w.accepted = w.accepted || row.Status == model.Accepted
		w.made = w.made || row.Code == statusCreated
		w.foundNothing = w.foundNothing || row.Code == statusNoContent
		if w.caller.ID == "" {
			w.caller = row.Caller
		}
		if row.Status == model.Refused {
			w.failed = true
			turnedDown = turnedDown || isRefusal(row.Code)
			e.Error = cmp.Or(e.Error, row.Message)
		} else {
			e.Message = cmp.Or(e.Message, row.Message)
		}
	}
	e.Kind, _ = model.KindOf(e.Resource, e.Operation)
	e.Kind = cmp.Or(e.Kind, model.KindContext)
	e.Correlation = w.key.correlation
	e.End = w.end
	e.Actor = w.caller.Actor()
	w.scope = scopeOf(e.Resource, e.Operation)
	w.made = w.made && !arm.WritesTags(e.Operation) && !arm.TypeOf(e.Resource).CreatedProvesNothing
	w.foundNothing = w.foundNothing && w.verb == model.VerbDelete && !w.accepted && !w.failed
	w.refused = turnedDown && !w.accepted && w.end.Sub(e.Time) <= atOnce
}

// The HTTP statuses that bear on a verdict.
const (
	statusCreated        = 201
	statusNoContent      = 204
	statusBadRequest     = 400
	statusRequestTimeout = 408
	statusClientGaveUp   = 499
)

// isRefusal reports whether an HTTP status says that Azure did not act. A request that timed out may have been acted on.
func isRefusal(code int) bool {
	return code >= statusBadRequest && code < statusClientGaveUp && code != statusRequestTimeout
}

// mayChange reports whether the write can have changed its history's resource.
func (w *write) mayChange() bool {
	return w.entry.Kind != model.KindContext && !w.refused && !w.foundNothing
}

// responses returns the rows with a response, best first: the final one before an early view, then by source.
func (w *write) responses() []*model.Event {
	var rows []*model.Event
	for _, row := range w.rows {
		if row.Response != nil && row.Status != model.Refused {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b *model.Event) int {
		return cmp.Or(stages[b.Status]-stages[a.Status], int(a.Source-b.Source))
	})
	return rows
}

// deletes reports whether the write removes an audited resource or child.
func (w *write) deletes() bool { return w.entry.Kind == model.KindWrite && w.verb == model.VerbDelete }

// puts reports whether the write is a PUT or PATCH of an audited resource or child.
func (w *write) puts() bool { return w.entry.Kind == model.KindWrite && w.verb == model.VerbWrite }

// scopeOf returns the only part of its top-level resource that an operation can touch, or else the empty path.
func scopeOf(resource, operation string) diffing.Path {
	child := diffing.PathOf(resource)
	if child == "" && arm.WritesTags(operation) {
		return "tags"
	}
	return child
}
