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

var errNoPaths = errors.New("the record's changes are not a map of paths to values")

// pathChange is what a record says of one path.
type pathChange struct{ PreviousValue, NewValue, IsTruncated jsontext.Value }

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
		record.Edits, record.Cut, item.Err = readEdits(r.plain(r.values[changeList]))
	case record.Type == model.RecordUpdate:
		item.Err = errors.New("the change record does not list its changes: export the whole properties column")
	}
	if item.Err == nil {
		count, _ := strconv.Atoi(r.text(changeCount)) // Where there is none, nothing is known to be missing.
		// A Create or a Delete may count paths and list none.
		overCounted := record.Type == model.RecordUpdate && count > len(record.Edits)
		record.Cut = record.Cut || overCounted || strings.EqualFold(r.text(changeCut), "true")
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

// readEdits also reports whether isTruncated stands among the paths.
func readEdits(changes []byte) (edits []diffing.Edit, cut bool, err error) {
	var paths map[string]pathChange
	if json.Unmarshal(changes, &paths, anySpelling) != nil {
		var members map[string]jsontext.Value
		if json.Unmarshal(changes, &members, anySpelling) != nil {
			return nil, false, errNoPaths
		}
		paths = map[string]pathChange{}
		for path, value := range members {
			var change pathChange
			switch {
			case strings.EqualFold(path, "isTruncated"):
				cut = isTrue(value)
			case json.Unmarshal(value, &change, anySpelling) != nil:
				return nil, false, errNoPaths
			default:
				paths[path] = change
			}
		}
	}
	for path, change := range paths {
		edits = append(edits, diffing.Edit{
			Path: model.ValidText(path), Previous: scalar(change.PreviousValue), New: scalar(change.NewValue),
			Truncated: isTrue(change.IsTruncated),
		})
	}
	return edits, cut, nil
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
