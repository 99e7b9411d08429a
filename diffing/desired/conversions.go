package desired

import (
	"strings"

	"aksdrift/internal/lists"
)

// conversions are what a rule's "as" may name.
var conversions = map[string]func(value any) any{
	"text":       func(value any) any { return asText(value) },
	"inverted":   func(value any) any { return value != true },
	"version":    func(value any) any { return strings.TrimPrefix(asText(value), "v") },
	"list":       func(value any) any { return []any{value} },
	"ids":        func(value any) any { return wrapEach("id", asList(value)) },
	"keys":       func(value any) any { return wrapEach("keyData", []any{value}) },
	"identity":   func(value any) any { return identities{value} },
	"identities": func(value any) any { return identities(asList(value)) },
	"additional": func(value any) any { return additional(asObject(value)) },
	"taints":     func(value any) any { return lists.Map(asList(value), taintText) },
	"byName":     keyedByName,
}

func wrapEach(member string, items []any) []any {
	return lists.Map(items, func(item any) any { return object{member: item} })
}

// taintText writes {key, value, effect} as Azure does.
func taintText(taint any) any {
	parts := asObject(taint)
	return joinText([]any{parts["key"], "=", parts["value"], ":", parts["effect"]})
}

// keyedByName turns a list of named objects into a map.
func keyedByName(list any) any {
	out := object{}
	for _, item := range asList(list) {
		members := asObject(item)
		if gap, ok := members["name"].(unchecked); ok {
			return gap
		}
		out[members.text("name")] = members.with("name", nil)
	}
	return out
}
