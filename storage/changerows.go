package storage

import (
	"strings"

	"aksdrift/model"
)

// Most changes are nodes joining and leaving backend pools, whose long paths and values differ only in the node's name. Such
// a change is stored as that name and a template, in which this character stands for the name. The view change_values puts
// the two together.
const nodeMark = "\x1f"

const changeColumns = "history_id, time, entry_id, position, template_id, path, before_value, after_value, last_seen, shared"

// nodeIn returns the name of the node that a path refers to, or "".
func nodeIn(path string) string {
	for _, before := range []string{"/virtualMachines/", "/networkInterfaces/"} {
		if _, rest, found := strings.Cut(path, before); found {
			name, _, _ := strings.Cut(rest, "/")
			return name
		}
	}
	return ""
}

// changeTexts returns what a row of changes holds of a change, and adds its template if it has one.
func (r *entryRows) changeTexts(c model.Change) (template int64, path, before, after string) {
	path, before, after = string(c.Path), c.Before.String(), c.After.String()
	node := nodeIn(path)
	if node == "" || strings.Contains(path, nodeMark) { // JSON escapes it.
		return 0, path, before, after
	}
	blank := func(text string) string { return strings.ReplaceAll(text, "/"+node+"/", "/"+nodeMark+"/") }
	texts := [3]string{blank(path), blank(before), blank(after)}
	template, known := r.templateIDs[texts]
	if !known {
		template = model.Digest(texts[:]...)
		r.templateIDs[texts] = template
		r.templates.add(template, texts[0], texts[1], texts[2])
	}
	return template, node, "", ""
}
