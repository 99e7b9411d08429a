package findings

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// groupBy splits items by key. Groups come in the order of their first items, so results never depend on a map's.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	positions := map[K]int{}
	var groups [][]T
	for _, item := range items {
		k := key(item)
		position, seen := positions[k]
		if !seen {
			position, positions[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[position] = append(groups[position], item)
	}
	return groups
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func collect[T, U any](items []T, of func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = of(item)
	}
	return out
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// last returns the zero value for an empty list.
func last[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}

func distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func cutPrefixFold(text, prefix string) (rest string, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

func hasPrefixFold(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		_, ok := cutPrefixFold(text, prefix)
		return ok
	})
}

func equalsFold(text string, options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return strings.EqualFold(text, option) })
}
