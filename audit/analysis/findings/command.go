package findings

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+=:,./-]*$`)

// clusterCommand returns an `az aks VERB` command on a cluster. Commands only ever address a cluster or its pools,
// because AKS does not support edits in the node group.
func clusterCommand(cluster, verb string, options ...string) string {
	return shellLine([]string{"az", "aks", verb}, groupOptions(cluster), []string{"--name", arm.Name(cluster)}, options)
}

// poolCommand returns an `az aks nodepool VERB` command, or none for a pool that change records know by index alone.
func poolCommand(cluster, pool, verb string, options ...string) string {
	if _, err := strconv.Atoi(pool); err == nil {
		return ""
	}
	target := []string{"--cluster-name", arm.Name(cluster), "--name", pool}
	return shellLine([]string{"az", "aks", "nodepool", verb}, groupOptions(cluster), target, options)
}

func groupOptions(resource string) []string {
	return []string{"--subscription", arm.Name(arm.Subscription(resource)), "--resource-group", arm.Name(arm.Group(resource))}
}

func shellLine(parts ...[]string) string {
	return strings.Join(lists.Map(slices.Concat(parts...), quoted), " ")
}

// quoted makes text one word for a POSIX shell.
func quoted(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
