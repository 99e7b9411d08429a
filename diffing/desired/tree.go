package desired

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"aksdrift/internal/lists"
)

// object is a JSON object as read from a file. Its values are nil, bool, string, number, []any and object, and
// in a declaration's body also the types in declaration.go. A nil object has no members.
type object map[string]any

// number is a JSON number as it was written.
type number string

// MarshalJSON implements json.Marshaler.
func (n number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// get follows a dotted path. It prefers a name's exact spelling, but Resource Manager ignores case.
func (o object) get(path string) any {
	var value any = o
	for name := range strings.SplitSeq(path, ".") {
		value = asObject(value).member(name)
	}
	return value
}

func (o object) member(name string) any { return o[o.spelling(name)] }

// spelling returns the name under which o holds a member, or else the name as given.
func (o object) spelling(name string) string {
	if _, exact := o[name]; exact {
		return name
	}
	found := ""
	for own := range o {
		if strings.EqualFold(own, name) && own > found {
			found = own
		}
	}
	return cmp.Or(found, name)
}

func (o object) text(path string) string { return asText(o.get(path)) }
func (o object) at(path string) object   { return asObject(o.get(path)) }
func (o object) names() []string         { return lists.SortedKeys(o) }

func (o object) list(path string) []any {
	return asList(o.get(path))
}

// objects returns the objects in the list at a path.
func (o object) objects(path string) []object {
	var objects []object
	for _, item := range o.list(path) {
		if item, ok := item.(object); ok {
			objects = append(objects, item)
		}
	}
	return objects
}

// with returns a copy of o in which one member has another value.
func (o object) with(name string, value any) object {
	out := object{}
	maps.Copy(out, o)
	out[o.spelling(name)] = value
	return out
}

// fill sets the value at a dotted path, unless something is there already.
func (o object) fill(path string, value any) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		if o[name] == nil {
			o[name] = value
		}
		return
	}
	if o[name] == nil {
		o[name] = object{}
	}
	if inner, ok := o[name].(object); ok {
		inner.fill(rest, value)
	}
}

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}

// asText returns a scalar as text, and "" for anything else.
func asText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	case named:
		return asText(value.value)
	}
	return ""
}
