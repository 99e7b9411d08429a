package diffing

import (
	"iter"
	"strings"

	"aksdrift/internal/arm"
)

// ResourcesUsedBy yields the lower-cased IDs of a holder and of a resource that it uses, for each such resource in value, which
// lies at path in the resource with this ID. The holder is that resource or a child of it: a network's subnet holds
// the NAT gateway, since the network's other subnets may serve other clusters.
func ResourcesUsedBy(id string, path Path, value Value) iter.Seq2[string, string] {
	described := arm.TypeOf(id)
	return func(yield func(holder, used string) bool) {
		if len(described.Links.Uses) == 0 || value.IsZero() {
			return
		}
		for at, leaf := range value.Leaves(path) {
			used := leaf.Text()
			if arm.Is(used) && described.UsesType(used) && !yield(holderAt(id, described, at), strings.ToLower(used)) {
				return
			}
		}
	}
}

func holderAt(id string, described *arm.ResourceType, path Path) string {
	steps := path.Steps()
	for segment, child := range described.Children {
		list := Path(child.List)
		if depth := len(list.Steps()); path.Within(list) && len(steps) > depth {
			id += "/" + segment + "/" + steps[depth]
		}
	}
	return strings.ToLower(id)
}

// TextsAt returns the texts at these paths of value, in which * stands for any member or item.
func TextsAt(value Value, paths []string) []string {
	var texts []string
	for _, path := range paths {
		list, rest, hasStar := strings.Cut(path, ".*.")
		found := value.Get(Path(list))
		if !hasStar && found.Text() != "" {
			texts = append(texts, found.Text())
		}
		for _, item := range found.Items() {
			texts = append(texts, TextsAt(item, []string{rest})...)
		}
	}
	return texts
}
