package decode

import (
	"strings"

	"aksdrift/collector/internal/frame"
	"aksdrift/model"
)

// Origin is where and when a workspace's row was logged. Its names are lower-cased.
type Origin struct {
	Resource, Category string
	Time               model.Time
}

// Origin reads a row of a query that only asks what a table holds. A damaged row proves nothing.
func (d *Decoder) Origin(record frame.Record) (origin Origin, ok bool) {
	if record.Err != nil {
		return origin, false
	}
	if _, err := d.read(record); err != nil {
		return origin, false
	}
	item := d.place("", strings.ToLower(d.row.text(lowerResourceID)), workspaceTime)
	if item.Err != nil {
		return origin, false
	}
	return Origin{Resource: item.Resource, Category: strings.ToLower(d.row.text(category)), Time: item.When.In("")}, true
}
