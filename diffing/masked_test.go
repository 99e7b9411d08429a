package diffing_test

import (
	"strings"
	"testing"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
)

func TestMaskedEdits(t *testing.T) {
	const (
		scaleSet   = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/nodes"
		extensions = "properties.virtualMachineProfile.extensionProfile.extensions"
		hidden     = "******"
		link       = "https://store.example/run.sh?sig=" + hidden
		settings   = `"properties":{"settings":{"token":"` + hidden + `","fileUris":["` + link + `"]}}`
		document   = `{"properties":{"virtualMachineProfile":{"extensionProfile":{"extensions":[` +
			`{"name":"a",` + settings + `},{"name":"b",` + settings + `}]}}}}`
		token = ".properties.settings.token"
	)
	for why, c := range map[string]struct {
		edits []diffing.Edit
		want  string
	}{
		"a secret gets its item's name": {edits(extensions+"[1]"+token, hidden, hidden), "[b]" + token},
		"a secret object": {edits(extensions+"[0].properties.protectedSettings", hidden, hidden),
			"[a].properties.protectedSettings"},
		"an item of a list of texts": {edits(extensions+"[0].properties.settings.fileUris[0]", link, link),
			"[a].properties.settings.fileUris[" + link + "]"},
		"Azure's mask on an object": {edits(extensions+"[0].properties.settings", hidden, hidden), ""},
		"items that only change places": {edits(extensions+"[0].name", "a", "b", extensions+"[0]"+token, hidden, hidden,
			extensions+"[1].name", "b", "a", extensions+"[1]"+token, hidden, hidden), ""},
	} {
		t.Run(why, func(t *testing.T) {
			_, result := parse(t, scaleSet, document, diffing.View{}).Apply(scaleSet, c.edits, 1)
			paths := lists.Map(result.Changes, func(change diffing.Change) string {
				if !change.Masked() || !change.Before.Equal(change.After) {
					t.Errorf("%s goes from %v to %v", change.Path, change.Before, change.After)
				}
				return strings.TrimPrefix(string(change.Path), extensions)
			})
			if got := strings.Join(paths, " "); got != c.want {
				t.Errorf("the changes are at %q, want %q", got, c.want)
			}
		})
	}
}
