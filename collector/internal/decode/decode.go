// Package decode turns framed records, in every form that Azure and its tools write, into evidence.
package decode

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"aksdrift/collector/internal/frame"
	"aksdrift/collector/internal/kubelog"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

const maxObjectsInLine = 50000

// Item is what one record turned out to be. At most one of its first group of fields is set;
// with none, the record was read and is about something that is not audited.
type Item struct {
	Event    *model.Event
	Change   *model.Record
	Snapshot *model.Snapshot
	// Signals are those of a row of the Activity Log, and ClusterLog is a row of a cluster's control-plane logs.
	Signals    []model.Signal
	ClusterLog kubelog.Row
	// Export is a line of aksdrift's own export.
	Export []byte
	Page   *Page
	Err    error

	// Feed, Resource and When place the record, also where it is skipped.
	Feed     model.Feed
	Resource string
	When     Moment
	Source   model.Source
	// Warning tells of something amiss that is likely to hold for the whole file.
	Warning string
}

// AddTo appends the item's evidence to batch, at the time that its date has in order. It reports whether there was any.
func (i Item) AddTo(batch *model.Batch, order Order) bool {
	at := i.When.In(order)
	switch {
	case i.Event != nil:
		i.Event.Time = at
		batch.Events = append(batch.Events, *i.Event)
	case i.Change != nil:
		i.Change.Time = at
		batch.Records = append(batch.Records, *i.Change)
	case i.Snapshot != nil:
		i.Snapshot.Time = at
		batch.Snapshots = append(batch.Snapshots, *i.Snapshot)
	case i.Signals != nil:
		for _, signal := range i.Signals {
			signal.Time = at
			batch.Signals = append(batch.Signals, signal)
		}
	case i.ClusterLog != nil:
		signals, events := i.ClusterLog.Evidence(i.Resource, at)
		batch.Signals = append(batch.Signals, signals...)
		batch.Events = append(batch.Events, events...)
		return len(signals)+len(events) > 0
	default:
		return false
	}
	return true
}

// Decoder decodes records one at a time. Each goroutine needs its own, and all may share a Cleaner.
type Decoder struct {
	Cleaner *diffing.Cleaner
	// Order settles dates that can be read two ways, and Zone those with no zone, which are otherwise in UTC.
	Order Order
	Zone  *time.Location

	row    row
	layout layout
	cells  cellReader
}

// Decode returns what record holds. The items keep no reference to its bytes.
func (d *Decoder) Decode(record frame.Record) []Item {
	switch {
	case record.Err != nil:
		return []Item{{Err: record.Err}}
	case record.Kind == frame.Envelope:
		page, err := readPage(record.Data)
		return []Item{{Page: page, Err: err}}
	case record.Kind == frame.Object && frame.IsExport(record.Data):
		return []Item{{Export: bytes.Clone(bytes.TrimSpace(record.Data))}}
	}
	// Files that were joined without a newline leave two objects on a line.
	var items []Item
	for len(record.Data) > 0 {
		if len(items) == maxObjectsInLine {
			return append(items, Item{Err: errors.New("the line holds too many objects: put each on a line of its own")})
		}
		rest, err := d.read(record)
		if errors.Is(err, errHeader) {
			break
		} else if err != nil {
			return append(items, Item{Err: syntaxFault(err)})
		}
		items = append(items, d.interpret(record.Kind))
		record.Data = rest
	}
	return items
}

// read fills the row from the first value in record, and returns what follows it.
func (d *Decoder) read(record frame.Record) ([]byte, error) {
	d.row.reset()
	if record.Table == nil {
		d.layout = layout{}
	} else if record.Table != d.layout.table {
		d.layout = layoutOf(record.Table)
	}
	if record.Kind == frame.CSV {
		cells, err := d.cells.split(record.Data, record.Table.Separator)
		if err != nil {
			return nil, err
		}
		return nil, d.row.readCSV(cells, d.layout)
	}
	d.row.open(bytes.TrimSpace(record.Data))
	switch {
	case record.Kind == frame.Cells:
		return nil, d.row.readCells(d.layout)
	case d.row.tokens.PeekKind() != '{':
		return nil, frame.ErrNotRecord
	}
	if err := d.row.readSection(top); err != nil {
		return nil, err
	}
	return d.row.rest(), nil
}

func (d *Decoder) interpret(kind frame.Kind) Item {
	r := &d.row
	r.unpack()
	state := r.values[resourceOrState]
	switch {
	case r.has(changeTarget):
		return d.change()
	case kind == frame.Object && r.has(resourceOrState) && state.data[0] == '{':
		return d.snapshot(state.data)
	case r.isClusterLog():
		return d.clusterLog()
	case r.has(apiTime):
		return d.event(model.FromAPI, apiTime)
	case r.has(workspaceTime):
		return d.event(model.FromWorkspace, workspaceTime)
	case r.has(plainTime) && kind == frame.CSV:
		return d.event(model.FromCSV, plainTime)
	case r.has(plainTime):
		return d.event(model.FromExport, plainTime)
	case r.has(azureError):
		return Item{Err: fmt.Errorf("an error from Azure in place of data: %s", ErrorText(r.plain(r.values[azureError])))}
	case r.has(operationValue) || r.has(operationName):
		return Item{Err: errors.New("the row has no time")}
	case arm.Is(r.text(eventID)):
		return Item{Err: errors.New(`a resource with no time: give it to diff, or wrap it as {"time": ..., "resource": ...}`)}
	}
	return Item{Err: errors.New("not an Activity Log row, a change record or a snapshot")}
}

// place begins the item of a record with its time.
func (d *Decoder) place(feed model.Feed, resource string, when field) Item {
	item := Item{Feed: feed, Resource: resource}
	zone := d.Zone
	switch label := d.layout.zone; {
	case strings.EqualFold(label, "UTC"):
		zone = time.UTC
	case zone == nil || zone == time.UTC:
		zone = time.UTC
		if label != "" {
			item.Warning = fmt.Sprintf("times are labelled %q and were read as UTC: give their zone with --timezone", label)
		}
	}
	item.When, item.Err = parseMoment(string(bytes.TrimSpace(d.row.plain(d.row.values[when]))), d.Order, zone)
	if len(resource) > maxIdentifier || strings.Contains(resource, model.Replacement) {
		item.Err = errors.New("the resource ID is damaged")
	}
	return item
}

func (d *Decoder) snapshot(state []byte) Item {
	resource := ResourceID(state)
	item := d.place(model.FeedFileSnapshots, resource, plainTime)
	if item.Err == nil && !arm.Is(resource) {
		item.Err = errors.New("the snapshot's resource has no id")
	}
	if item.Err != nil || !diffing.Audited(resource) {
		return item
	}
	read, err := ReadState(d.Cleaner, resource, state)
	item.Err = err
	if err == nil {
		item.Snapshot = &model.Snapshot{
			Scope: strings.ToLower(resource), APIVersion: d.row.label(apiVersion), Complete: true, Reads: []model.Read{read},
		}
	}
	return item
}
