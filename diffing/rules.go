package diffing

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"aksdrift/internal/arm"
)

// applyRules writes the rules of a type into the fields under root.
func applyRules(r *arm.ResourceType, root *field) {
	mark := func(patterns []string, set func(*field)) {
		for _, pattern := range patterns {
			for _, path := range expand(pattern) {
				for _, f := range root.at(Path(path)) {
					set(f)
				}
			}
		}
	}
	mark(r.Ordered, func(f *field) { f.ordered = true })
	mark(r.Volatile, func(f *field) { f.noise = Volatile })
	mark(r.Derived, func(f *field) { f.noise = Derived })
	mark(r.Late, func(f *field) { f.late = lateFilled })
	mark(r.LateSettings, func(f *field) { f.late = lateSetting })
	mark(r.Labels, func(f *field) { f.userData = exactKeys })
	mark(r.Tags, func(f *field) { f.userData = caselessKeys })
	mark(r.Presence, func(f *field) { f.presence = true })
	mark(r.Caseless, func(f *field) { f.caseless = true })
	mark(r.SentEarly, func(f *field) { f.sentEarly = true })
	mark(r.Erratic, func(f *field) { f.erratic = true })
	mark(r.Secrets, func(f *field) { f.secret = true })
	mark(r.ReadOnly, func(f *field) { f.readOnly = true })
	markEach(mark, r.OffUnless, func(f *field, member string) { f.offUnless = member })
	markEach(mark, r.Unset, func(f *field, value any) { f.unset = nodeOf(value) })
	markEach(mark, r.Keys, func(f *field, keys string) { f.keys = strings.Fields(keys) })
	markEach(mark, r.Defaults, func(f *field, value any) { f.byDefault = nodeOf(value) })
	markEach(mark, r.SelfMoving, func(f *field, when string) { f.selfMoving = when })
	markEach(mark, r.Spellings, func(f *field, spelling string) { f.spelling = spelling })
	markEach(mark, r.Synonyms, func(f *field, synonyms map[string]string) { f.synonyms = synonyms })
	markEach(mark, r.Aliases, func(f *field, running string) { f.aliasOf = running })
	for _, path := range slices.Sorted(maps.Keys(r.Follows)) {
		dot := strings.LastIndexByte(path, '.')
		mark([]string{path[:dot]}, func(f *field) { f.follows = append(f.follows, follower{path[dot+1:], r.Follows[path]}) })
	}
	for _, path := range slices.Sorted(maps.Keys(r.OneOrMany)) {
		dot := strings.LastIndexByte(path, '.')
		mark([]string{path[:dot]}, func(f *field) { f.sets = append(f.sets, oneOrMany{path[dot+1:], r.OneOrMany[path]}) })
	}
	for _, child := range r.Children {
		root.at(Path(child.List))[0].child = true
	}
}

func markEach[T any](mark func([]string, func(*field)), values map[string]T, set func(*field, T)) {
	for _, pattern := range slices.Sorted(maps.Keys(values)) {
		mark([]string{pattern}, func(f *field) { set(f, values[pattern]) })
	}
}

// expand turns a.{b,c} into a.b and a.c.
func expand(pattern string) []string {
	head, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, tail, _ := strings.Cut(rest, "}")
	var paths []string
	for choice := range strings.SplitSeq(choices, ",") {
		paths = append(paths, expand(head+strings.TrimSpace(choice)+tail)...)
	}
	return paths
}

func nodeOf(value any) *node {
	return must(parseJSON(must(json.Marshal(value, json.Deterministic(true)))))
}

// must stops on a fault in the embedded data, which a test loads whole.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
