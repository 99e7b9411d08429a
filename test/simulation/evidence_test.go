package simulation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"aksdrift/diffing"
	"aksdrift/model"
)

// azure is how Azure tells of one world. Nobody has seen all that it logs, so each seed guesses anew.
type azure struct {
	LogsBodies, GivesRecords, CorrelatesRecords bool
	// RecordsProgress tells that change records also show provisioningState, so that even a no-op leaves two.
	RecordsProgress bool
	// Skew is how far the clock that dates change records is ahead of the log's.
	Skew time.Duration
}

// piece is one row, change record or snapshot on its way to the store.
type piece struct {
	row      *model.Event
	record   *model.Record
	snapshot *model.Snapshot
	// of is the write that it tells of, if any.
	of *write
	// at is its true time, whatever it says itself, and arrives is from when a run finds it.
	at, arrives model.Time
	lost        bool
}

// happening is one line of the story, such as a write or a snapshot, with its evidence.
type happening struct {
	at       model.Time
	resource *resource
	what     string
	seed     uint64
	pieces   []piece
}

// tell returns all that Azure tells of a resource, in time order.
func (a azure) tell(w *world, r *resource, snapshots []step) []happening {
	all := a.recordsOf(r)
	for _, write := range w.writes {
		if write.resource == r {
			all = append(all, a.rowsOf(write))
		}
	}
	for _, s := range snapshots {
		all = append(all, snapshotOf(r, s))
	}
	slices.SortStableFunc(all, func(a, b happening) int { return cmp.Compare(a.at, b.at) })
	return all
}

func (a azure) rowsOf(w *write) happening {
	target, operation := w.resource.id, "Microsoft.ContainerService/managedClusters"
	switch {
	case w.pool != "":
		target, operation = target+"/agentPools/"+w.pool, operation+"/agentPools"
	case target == balancerID:
		operation = "Microsoft.Network/loadBalancers"
	}
	verb := "/write"
	if w.deletes {
		verb = "/delete"
	}
	rows := happening{at: w.start, resource: w.resource, seed: w.seed, what: fmt.Sprintf("%s %s (%s, %s, takes %s)",
		w.by.ID, w.what, w.correlation, w.verdict, w.end.Sub(w.start))}
	add := func(at model.Time, status model.Status, code int) *model.Event {
		row := &model.Event{
			Time: at, Source: model.FromAPI, Resource: target, Operation: operation + verb, Status: status, Code: code,
			Correlation: w.correlation, Caller: w.by, APIVersion: w.resource.apiVersion,
		}
		rows.pieces = append(rows.pieces, piece{row: row, of: w, at: at, arrives: at})
		return row
	}
	started := add(w.start, model.Started, 0)
	if w.verdict == model.Failed {
		add(w.end, model.Refused, http.StatusConflict).Message = "OperationNotAllowed: the request was turned down"
		return rows
	}
	codes := map[model.Verdict]int{model.Created: http.StatusCreated, model.Deleted: http.StatusAccepted}
	accepted := add(w.start.Add(time.Second), model.Accepted, cmp.Or(codes[w.verdict], http.StatusOK))
	if a.LogsBodies && !w.deletes {
		accepted.Response = w.resource.document(w.answer, w.pool)
		started.Request = accepted.Response
	}
	add(w.end, model.Succeeded, 0)
	return rows
}

// recordsOf compares each state with the one before, as Resource Graph does: by position, and a little later.
func (a azure) recordsOf(r *resource) []happening {
	var all []happening
	var recorded model.Time
	number := 0
	for i, s := range r.states[1:] {
		before, after := r.states[i].byPosition, s.byPosition
		var edits []diffing.Edit
		var told []string
		for _, path := range differing(before, after) {
			if a.RecordsProgress || !strings.HasSuffix(path, provisioningState) {
				edits = append(edits, diffing.Edit{Path: path, Previous: orNull(before[path]), New: orNull(after[path])})
				told = append(told, fmt.Sprintf("%s %q to %q", diffing.Path(path).Short(), before[path], after[path]))
			}
		}
		if s.by == nil {
			all = append(all, happening{at: s.since, resource: r, what: "the autoscaler moves " + strings.Join(told, ", ")})
		}
		if !a.GivesRecords || len(edits) == 0 {
			continue
		}
		d := newDice(s.seed, 2)
		recorded = max(recorded.Add(time.Second), s.since.Add(pick(d, 2*time.Second, 30*time.Second, 100*time.Second)))
		number++
		record := &model.Record{
			Time: recorded.Add(a.Skew), Resource: r.id, Type: model.RecordUpdate, Edits: diffing.CleanEdits(r.id, edits),
			PreviousSnapshot: fmt.Sprint("snapshot-", number-1), NewSnapshot: fmt.Sprint("snapshot-", number),
		}
		if a.CorrelatesRecords && s.by != nil {
			record.Correlation, record.Caller = s.by.correlation, s.by.by
		}
		all = append(all, happening{
			at: recorded, resource: r, seed: d.Uint64(), what: "a change record has " + strings.Join(told, ", "),
			pieces: []piece{{record: record, of: s.by, at: recorded, arrives: recorded}},
		})
	}
	return all
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func snapshotOf(r *resource, s step) happening {
	snapshot := &model.Snapshot{
		Time: s.at, Scope: strings.ToLower(r.id), APIVersion: r.apiVersion, Complete: true,
		Reads: []model.Read{{Resource: r.id, Body: r.document(r.at(s.at), "")}},
	}
	return happening{
		at: s.at, resource: r, seed: s.seed + uint64(len(r.id)), what: "a snapshot of " + path.Base(r.id),
		pieces: []piece{{snapshot: snapshot, at: s.at, arrives: s.at}},
	}
}

type object = map[string]any

// nest turns paths with dots into objects, and texts into the numbers and booleans that they spell.
func nest(settings map[string]string, prefix string) object {
	root := object{}
	for path, text := range settings {
		parent, steps := root, strings.Split(prefix+path, ".")
		for _, step := range steps[:len(steps)-1] {
			if parent[step] == nil {
				parent[step] = object{}
			}
			parent = parent[step].(object)
		}
		var value any = text
		if json.Valid([]byte(text)) {
			value = json.RawMessage(text)
		}
		parent[steps[len(steps)-1]] = value
	}
	return root
}

// document returns a state as Resource Manager sends it, or one pool of it.
func (r *resource) document(s state, pool string) *diffing.Body {
	id, document := r.id, nest(s.settings, "")
	var items []object
	for _, i := range s.items {
		items = append(items, nest(i.settings, r.itemPrefix))
		items[len(items)-1]["name"] = i.name
	}
	document["properties"].(object)[strings.TrimPrefix(r.list, "properties.")] = items
	if pool != "" {
		id, document = id+"/agentPools/"+pool, nest(s.items[s.indexOf(pool)].settings, "properties.")
	}
	document["id"], document["name"] = id, path.Base(id)
	text, _ := json.Marshal(document) // It holds only texts and valid JSON.
	return new(diffing.Cleaner).Clean(id, text)
}
