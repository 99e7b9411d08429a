package decode

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"aksdrift/internal/arm"
)

const (
	cluster  = "Microsoft.ContainerService/managedClusters/"
	scaleSet = "Microsoft.Compute/virtualMachineScaleSets/"
	health   = "Microsoft.Resourcehealth/healthevent/"
)

// displayNames are the operations, by folded display name, that the first word would get wrong.
var displayNames = map[string]string{
	"startmanagedcluster":                            cluster + "start/action",
	"stopmanagedcluster":                             cluster + "stop/action",
	"rotatecertificatesofthecluster":                 cluster + "rotateClusterCertificates/action",
	"upgradeagentpoolnodeimageversion":               cluster + "agentPools/upgradeNodeImageVersion/action",
	"listclusteradmincredential":                     cluster + "listClusterAdminCredential/action",
	"listclusterusercredential":                      cluster + "listClusterUserCredential/action",
	"listclustermonitoringusercredential":            cluster + "listClusterMonitoringUserCredential/action",
	"deletemachines":                                 cluster + "agentPools/deleteMachines/action",
	"startvirtualmachinescaleset":                    scaleSet + "start/action",
	"restartvirtualmachinescaleset":                  scaleSet + "restart/action",
	"deallocatevirtualmachinescaleset":               scaleSet + "deallocate/action",
	"reimagevirtualmachinescaleset":                  scaleSet + "reimage/action",
	"manualupgradevirtualmachinescaleset":            scaleSet + "manualUpgrade/action",
	"deletevirtualmachinesinavirtualmachinescaleset": scaleSet + "delete/action",
	"deletevirtualmachinesinvirtualmachinescaleset":  scaleSet + "delete/action",
	"healtheventactivated":                           health + "Activated/action",
	"healtheventinprogress":                          health + "InProgress/action",
	"healtheventupdated":                             health + "Updated/action",
	"healtheventresolved":                            health + "Resolved/action",
	"writetags":                                      "Microsoft.Resources/tags/write",
	"deletetags":                                     "Microsoft.Resources/tags/delete",
}

// displayVerbs are the verbs by the first word of a display name.
var displayVerbs = map[string]string{
	"create": "write", "creates": "write", "update": "write", "updates": "write", "write": "write", "put": "write",
	"delete": "delete", "deletes": "delete",
}

// administrative begins the names of the category of writes and actions, in the portal's languages.
var administrative = []string{
	"admin", "amministr", "verwaltung", "beheer", "yönet", "админ", "管理", "관리", "write", "delete", "action",
}

// plainWrites begin the display names that are writes in whatever language their category is.
var plainWrites = []string{"create or update ", "delete "}

// operation returns the machine-readable name of the row's operation, or "" for a row that is no operation.
func (r *row) operation(resource string) string {
	if isOperation(r.text(operationValue)) || isOperation(r.text(operationName)) {
		return r.mostReadable(isOperation, operationValue, operationName, operationMessage, operationAction)
	}
	display := r.displayName()
	known := displayNames[folded(display)]
	// A policy's row carries the authorization of the write that it judged.
	if !r.isAdministrative(display) || strings.Contains(strings.ToLower(display), "policy action") {
		return known
	}
	if operation := r.mostReadable(isOperation, operationMessage, operationAction); operation != "" {
		return operation
	}
	if known != "" {
		return known
	}
	return guessOperation(display, resource)
}

// displayName has plain spaces for the no-break ones that a spreadsheet or a copy from the portal may leave.
func (r *row) displayName() string {
	return strings.Join(strings.Fields(r.label(operationName, operationValue)), " ")
}

// isAdministrative tells writes and actions from advice, alerts and the like.
func (r *row) isAdministrative(display string) bool {
	return !r.has(category) || beginsWithAny(r.text(category), administrative) || beginsWithAny(display, plainWrites) ||
		r.status() != "" && translatedVerb(display) != ""
}

func beginsWithAny(text string, beginnings []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(beginnings, func(beginning string) bool { return strings.HasPrefix(text, beginning) })
}

func isOperation(text string) bool {
	return len(text) < maxIdentifier && strings.Count(text, "/") >= 2 && text[0] != '/' && !strings.ContainsAny(text, " :")
}

// namesOperation reports whether the row has the machine-readable name of an operation anywhere.
func (r *row) namesOperation() bool {
	return r.mostReadable(isOperation, operationValue, operationName, operationMessage, operationAction) != ""
}

func englishVerb(display string) string {
	first, _, _ := strings.Cut(strings.ToLower(display), " ")
	return displayVerbs[first]
}

const longestActionName = 4 // words

// guessOperation makes an operation on the resource's own type. A name that is not known becomes an action of
// that name, so that the row is shown.
func guessOperation(display, resource string) string {
	words := strings.FieldsFunc(display, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	target := spelledType(resource)
	if len(words) == 0 || target == "" {
		return ""
	}
	if verb := cmp.Or(englishVerb(display), translatedVerb(display)); verb != "" {
		return target + "/" + verb
	}
	// "Power Off Virtual Machine" begins with the name of its action, powerOff.
	for count := min(len(words), longestActionName); count > 0; count-- {
		if operation := target + "/" + camelCase(words[:count]) + "/action"; arm.KnowsAction(operation) {
			return operation
		}
	}
	return target + "/" + strings.Join(words, "") + "/action"
}

func camelCase(words []string) string {
	name := strings.ToLower(words[0])
	for _, word := range words[1:] {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// spelledType returns the type of a resource in the letter case of its ID.
func spelledType(resource string) string {
	segments := strings.Split(resource, "/")
	names := strings.Split(arm.Type(resource), "/")
	for i, name := range names {
		if at := slices.IndexFunc(segments, func(s string) bool { return strings.EqualFold(s, name) }); at >= 0 {
			names[i] = segments[at]
		}
	}
	return strings.Join(names, "/")
}
