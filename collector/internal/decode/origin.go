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

// Origin reads a row of a query that only asks what a table holds.
func (d *Decoder) Origin(record frame.Record) (Origin, error) {
	if record.Err != nil {
		return Origin{}, record.Err
	}
	if _, err := d.read(record); err != nil {
		return Origin{}, syntaxFault(err)
	}
	item := d.place("", strings.ToLower(d.row.text(lowerResourceID)), workspaceTime)
	return Origin{Resource: item.Resource, Category: strings.ToLower(d.row.text(category)), Time: item.When.In("")}, item.Err
}
