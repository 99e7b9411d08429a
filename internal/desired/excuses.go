package desired

import (
	"strings"

	"aksdrift/diffing"
)

// excuse is a difference that AKS makes by itself; mappings/aks.yaml explains its parts.
type excuse struct {
	Path   diffing.Path `yaml:"path"`
	Extra  string       `yaml:"extra"`
	When   string       `yaml:"when"`
	Is     string       `yaml:"is"`
	Reason string       `yaml:"reason"`
}

var excuses = embedded[[]excuse]("aks.yaml")

// excuseFor returns why a difference is no drift, or "".
func excuseFor(change diffing.Change, state *diffing.State) string {
	for _, e := range excuses() {
		stars, _, matches := change.Path.Match(e.Path)
		if !matches || e.Extra != "" && (!change.Before.IsZero() || change.After.Text() != e.Extra) {
			continue
		}
		condition := e.When
		for _, step := range stars {
			condition = strings.Replace(condition, "[*]", string(diffing.Path("").Item(step)), 1)
		}
		if e.When == "" || strings.EqualFold(state.Get(diffing.Path(condition)).Text(), e.Is) {
			return e.Reason
		}
	}
	return ""
}
