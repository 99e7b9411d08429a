package reports

import (
	"fmt"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// fewestSettings is how many settings of one object must be new for a brief view to give them one line.
const fewestSettings = 4

// changeRows gives each change a row. In a brief view the settings of a new object share one.
func (w words) changeRows(changes []model.Change) []changeRow {
	if !w.brief {
		return lists.Map(changes, w.changeRow)
	}
	var rows []changeRow
	for _, alike := range lists.GroupBy(acrossPools(changes), objectOf) {
		object := objectOf(alike[0])
		if len(alike) < fewestSettings || !lists.Every(alike, func(c model.Change) bool { return c.Before.IsZero() }) {
			rows = append(rows, lists.Map(alike, w.changeRow)...)
			continue
		}
		settings := lists.Map(alike, func(c model.Change) string {
			return strings.TrimPrefix(shortPath(c.Path), object+".") + "=" + shortValue(c.After)
		})
		rows = append(rows, changeRow{Path: object, After: firstThatFit(settings)})
	}
	return rows
}

// acrossPools makes one change, of agentPoolProfiles[a, b], of the same one on several node pools.
func acrossPools(changes []model.Change) []model.Change {
	key := func(c model.Change) string {
		if _, setting, inPool := c.Path.Match(diffing.Pools + "[*]"); inPool && setting != "" {
			return fmt.Sprint(setting, c.Before, c.After, c.Routine, c.LastSeen)
		}
		return string(c.Path)
	}
	return lists.Map(lists.GroupBy(changes, key), func(same []model.Change) model.Change {
		c := same[0]
		if _, setting, _ := c.Path.Match(diffing.Pools + "[*]"); len(same) > 1 && setting != "" {
			names := lists.Map(same, func(c model.Change) string { return c.Path.Steps()[2] })
			c.Path = diffing.Pools.Item(strings.Join(names, ", ")) + "." + setting
		}
		return c
	})
}

// objectOf returns the outermost object of settings that a change lies in, such as securityProfile or
// agentPoolProfiles[spot].kubeletConfig. Tags, labels and list items each stand alone, since any one may matter.
func objectOf(c model.Change) string {
	path := shortPath(c.Path)
	start := strings.LastIndexByte(path, ']') + 1
	name, _, nested := strings.Cut(strings.TrimPrefix(path[start:], "."), ".")
	if !nested || slices.Contains([]string{"tags", "nodeLabels"}, name) {
		return path
	}
	return strings.TrimPrefix(path[:start]+"."+name, ".")
}

// mostSteps is how many values of a path that changed again and again are shown.
const mostSteps = 5

// repeatedRow shows successive changes of one path as the values that it went through.
func (w words) repeatedRow(changes []model.Change) changeRow {
	values := []string{w.value(changes[0].Before)}
	for _, c := range changes {
		values = append(values, w.value(c.Before), w.value(c.After))
	}
	values = slices.Compact(values)
	if len(values) > mostSteps {
		values = slices.Concat(values[:mostSteps-2], []string{"…"}, values[len(values)-1:])
	}
	row := changeRow{Path: shortPath(changes[0].Path), Before: values[0], After: lists.Last(values)}
	if len(values) > 2 {
		row.Between = values[1 : len(values)-1]
	}
	if service := changes[0].Service; service != "" {
		row.Note = "Service " + service
	}
	return row
}

// following has, for a setting of a cluster, those of its node pools that move with it.
var following = map[diffing.Path][]diffing.Path{
	"properties.powerState.code":          {"powerState.code", "count", "minCount", "maxCount"},
	"properties.currentKubernetesVersion": {"currentOrchestratorVersion"},
}

// withoutWhatFollows leaves out of a brief view what each node pool did as its cluster stopped, started or was upgraded.
func (w words) withoutWhatFollows(changes []model.Change) []model.Change {
	return lists.Filter(changes, func(c model.Change) bool {
		_, setting, inPool := c.Path.Match(diffing.Pools + "[*]")
		return !w.brief || !inPool || !slices.ContainsFunc(changes, func(lead model.Change) bool {
			sameVersion := setting != "currentOrchestratorVersion" || lead.After.Equal(c.After)
			return slices.Contains(following[lead.Path], setting) && sameVersion
		})
	})
}
