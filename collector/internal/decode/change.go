package decode

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/diffing"
	"aksdrift/model"
)

var (
	recordTypes = []model.RecordType{model.RecordCreate, model.RecordUpdate, model.RecordDelete}
	// unattributed is what a change record says where it does not know who or what made the change.
	unattributed = []string{"unspecified", "system", "unknown"}
)

func (d *Decoder) change() Item {
	r := &d.row
	item := d.place(model.FeedFileChanges, r.text(changeTarget), changeTime)
	if item.Err != nil || !diffing.Audited(item.Resource) {
		return item
	}
	record := &model.Record{
		Resource:    item.Resource,
		Type:        model.RecordType(strings.ToLower(r.label(changeType))),
		Correlation: r.correlation(),
		Caller:      r.changer(),

		PreviousSnapshot: r.label(previousSnapshot),
		NewSnapshot:      r.label(newSnapshot),
	}
	switch {
	case !slices.Contains(recordTypes, record.Type):
		item.Err = fmt.Errorf("changeType %q is not Create, Update or Delete", record.Type)
	case r.has(changeList):
		record.Edits, item.Err = readEdits(r.plain(r.values[changeList]))
	case record.Type == model.RecordUpdate:
		item.Err = errors.New("the change record does not list its changes: export the whole properties column")
	}
	if item.Err == nil {
		item.Change = record
	}
	return item
}

func (r *row) changer() model.Caller {
	known := func(f field) string {
		if text := r.label(f); !slices.Contains(unattributed, strings.ToLower(text)) {
			return text
		}
		return ""
	}
	who := model.Caller{ID: known(changedBy), Client: known(changeClient)}
	switch strings.ToLower(r.text(changedByType)) {
	case "user":
		who.Type = "user"
	case "appid", "application":
		who.Type, who.AppID = "app", who.ID
	}
	return who
}

func readEdits(changes []byte) ([]diffing.Edit, error) {
	var paths map[string]struct{ PreviousValue, NewValue, IsTruncated jsontext.Value }
	if json.Unmarshal(changes, &paths, anySpelling) != nil {
		return nil, errors.New("the record's changes are not a map of paths to values")
	}
	var edits []diffing.Edit
	for path, change := range paths {
		edits = append(edits, diffing.Edit{
			Path: model.ValidText(path), Previous: scalar(change.PreviousValue), New: scalar(change.NewValue),
			Truncated: isTrue(change.IsTruncated),
		})
	}
	return edits, nil
}

// scalar returns the text of a value, and nil for one that is missing, null or, as in Azure's documents, "null".
func scalar(v jsontext.Value) *string {
	if v.Kind() == '"' {
		v, _ = jsontext.AppendUnquote(nil, v) // invalid UTF-8 is replaced
	} else if len(v) == 0 {
		return nil
	}
	if text := string(v); text != "null" {
		return &text
	}
	return nil
}

func isTrue(v jsontext.Value) bool { return strings.EqualFold(strings.Trim(string(v), `"`), "true") }

func number(v jsontext.Value) float64 {
	n, _ := strconv.ParseFloat(strings.Trim(string(v), `"`), 64) // what is no number counts as 0
	return n
}
