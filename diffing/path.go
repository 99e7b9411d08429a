package diffing

import (
	"iter"
	"strings"
)

// Path names a place in a resource, such as properties.probes[web].properties.port. List items go by key in
// brackets, as do members whose names hold punctuation. In brackets, a backslash escapes ] and itself.
type Path string

var keyEscaper = strings.NewReplacer(`\`, `\\`, `]`, `\]`)

// Pools is where a cluster lists its node pools.
const Pools Path = "properties.agentPoolProfiles"

// Member returns the path of a member of the object at p.
func (p Path) Member(name string) Path {
	switch {
	case name == "" || strings.ContainsAny(name, `.[]\/* `):
		return p.Item(name)
	case p == "":
		return Path(name)
	}
	return p + "." + Path(name)
}

// Item returns the path of an item of the list at p.
func (p Path) Item(key string) Path { return p + "[" + Path(keyEscaper.Replace(key)) + "]" }

// Steps returns the member names and item keys of p.
func (p Path) Steps() []string {
	var steps []string
	for rest := string(p); rest != ""; {
		var step string
		step, rest = cutStep(rest)
		steps = append(steps, step)
	}
	return steps
}

func cutStep(path string) (step, rest string) {
	path = strings.TrimPrefix(path, ".")
	if !strings.HasPrefix(path, "[") {
		end := 0
		for end < len(path) && path[end] != '.' && path[end] != '[' {
			end++
		}
		return path[:end], path[end:]
	}
	if key, rest, _ := strings.Cut(path[1:], "]"); !strings.Contains(key, `\`) {
		return key, rest
	}
	var key strings.Builder
	for i := 1; i < len(path); i++ {
		switch {
		case path[i] == ']':
			return key.String(), path[i+1:]
		case path[i] == '\\' && i+1 < len(path):
			i++
		}
		key.WriteByte(path[i])
	}
	return key.String(), ""
}

// Within reports whether p is outer or lies under it, ignoring case.
func (p Path) Within(outer Path) bool {
	if len(p) < len(outer) || !strings.EqualFold(string(p[:len(outer)]), string(outer)) {
		return false
	}
	return outer == "" || len(p) == len(outer) || p[len(outer)] == '.' || p[len(outer)] == '['
}

// Overlaps reports whether either path lies within the other.
func (p Path) Overlaps(other Path) bool { return p.Within(other) || other.Within(p) }

// Match reports whether p begins with the steps of pattern, ignoring case, where * stands for any one step. It
// returns the steps that the stars took, and the rest of p.
func (p Path) Match(pattern Path) (stars []string, rest Path, ok bool) {
	path := string(p)
	for wanted := string(pattern); wanted != ""; {
		if path == "" {
			return nil, "", false
		}
		var want, step string
		want, wanted = cutStep(wanted)
		step, path = cutStep(path)
		if want == "*" {
			stars = append(stars, step)
		} else if !strings.EqualFold(want, step) {
			return nil, "", false
		}
	}
	return stars, Path(strings.TrimPrefix(path, ".")), true
}

// Short returns p for people: without the properties that wrap a resource's and an item's settings.
func (p Path) Short() Path {
	return Path(strings.ReplaceAll(strings.TrimPrefix(string(p), "properties."), "].properties.", "]."))
}

// pathSet tells quickly whether a path overlaps that of any of many changes.
type pathSet struct{ paths, ancestors map[Path]bool }

func newPathSet(changes []Change) pathSet {
	set := pathSet{paths: map[Path]bool{}, ancestors: map[Path]bool{}}
	for _, c := range changes {
		path := Path(strings.ToLower(string(c.Path)))
		set.paths[path] = true
		for prefix := range path.prefixes() {
			set.ancestors[prefix] = true
		}
	}
	return set
}

func (s pathSet) overlaps(path Path) bool {
	path = Path(strings.ToLower(string(path)))
	for prefix := range path.prefixes() {
		if s.paths[prefix] {
			return true
		}
	}
	return s.ancestors[path]
}

// prefixes yields the path of p's first step, that of its first two, and so on up to p itself.
func (p Path) prefixes() iter.Seq[Path] {
	return func(yield func(Path) bool) {
		for rest := string(p); rest != ""; {
			_, rest = cutStep(rest)
			if !yield(p[:len(p)-len(rest)]) {
				return
			}
		}
	}
}
