package arm

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Noun returns what an operator calls the resource with this ID, such as "node pool". A type that the table lacks is
// named after its ID: .../privateLinkServices/x is a "private link service".
func Noun(id string) string {
	switch t := TypeOf(id); {
	case t.Known():
		return t.Noun
	case Type(id) != "":
		return singular(spaced(Name(strings.TrimSuffix(id, "/"+Name(id)))))
	case Group(id) != "":
		return "resource group"
	case Is(id):
		return "subscription"
	default:
		return t.Noun
	}
}

// Describe returns the noun and the short name of a resource, such as "node pool shop/spot".
func Describe(id string) string { return Noun(id) + " " + Short(id) }

// spaced turns privateLinkServices into "private link services".
func spaced(name string) string {
	var words strings.Builder
	previous := ' '
	for _, c := range name {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return words.String()
}

func singular(plural string) string {
	switch {
	case strings.HasSuffix(plural, "ies"):
		return strings.TrimSuffix(plural, "ies") + "y"
	case strings.HasSuffix(plural, "sses"), strings.HasSuffix(plural, "xes"):
		return strings.TrimSuffix(plural, "es")
	case strings.HasSuffix(plural, "ss"), strings.HasSuffix(plural, "is"):
		return plural
	}
	return strings.TrimSuffix(plural, "s")
}

// Action tells an operation as what it is.
type Action struct {
	// Says stands between the actor and the resource: "ann" "removed nodes of" "scale set aks-spot-1-vmss".
	Says string `yaml:"says"`
	// Effect is empty for a plain write or delete, and for an action that the table does not know.
	Effect Effect `yaml:"effect"`
}

// Effect is what an action does, whatever its type calls it.
type Effect string

// The effects of actions.
const (
	Stops            Effect = "stop"
	Starts           Effect = "start"
	Restarts         Effect = "restart"
	RemovesNodes     Effect = "remove-nodes"
	Reimages         Effect = "reimage"
	Upgrades         Effect = "upgrade"
	AdminCredentials Effect = "admin-credentials"
	UserCredentials  Effect = "user-credentials"
	RunsCommand      Effect = "run-command"
	ResetsSecrets    Effect = "reset-secrets" // of certificates, or of the service principal
)

var (
	accessEffects = []Effect{AdminCredentials, UserCredentials, RunsCommand, ResetsSecrets}
	effects       = append([]Effect{Stops, Starts, Restarts, RemovesNodes, Reimages, Upgrades}, accessEffects...)
)

// IsAccess reports whether the action hands out, uses or replaces a way into a cluster. Its bodies are never kept.
func (a Action) IsAccess() bool { return slices.Contains(accessEffects, a.Effect) }

// HasAction reports whether the type has an action of its own with this effect.
func (t *ResourceType) HasAction(effect Effect) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.Actions)), func(a Action) bool { return a.Effect == effect })
}

// ActionOf tells an operation such as Microsoft.Compute/virtualMachineScaleSets/powerOff/action, or a plain write or
// delete. An action that the table does not know is told by its name: "ran defragment on".
func ActionOf(operation string) Action {
	action, _ := lookUpAction(operation)
	return action
}

// KnowsAction reports whether the table of types has an operation.
func KnowsAction(operation string) bool {
	_, known := lookUpAction(operation)
	return known
}

func lookUpAction(operation string) (Action, bool) {
	path := strings.TrimSuffix(operation, "/")
	if strings.EqualFold(Name(path), "action") {
		path = path[:max(0, len(path)-len("/action"))]
	}
	name := Name(path)
	typeName := strings.TrimSuffix(path, "/"+name)
	key := strings.ToLower(name)
	if len(path) < len(operation) {
		key += "/action"
	}
	for _, t := range []*ResourceType{Lookup(typeName), AnyType()} {
		if action, known := t.Actions[key]; known {
			return action, true
		}
	}
	return Action{Says: "ran " + name + " on"}, false
}

// SaysWith is Says with the entry's detail in it, where that counts nodes: "removed 2 nodes of". It reports
// whether the detail was used.
func (a Action) SaysWith(detail string) (string, bool) {
	if !strings.HasSuffix(detail, " node") && !strings.HasSuffix(detail, " nodes") {
		return a.Says, false
	}
	if strings.HasSuffix(a.Says, " nodes of") {
		return strings.TrimSuffix(a.Says, "nodes of") + detail + " of", true
	}
	return a.Says + " " + detail + " of", true
}

// WritesTags reports whether an operation is one of the tags API, which can touch only the tags of its target.
func WritesTags(operation string) bool {
	return strings.EqualFold(operation, TypeTags+"/write") || strings.EqualFold(operation, TypeTags+"/delete")
}
