package diffing

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed rules/*.yaml
var ruleFiles embed.FS

// ruleFile is one file in rules/, whose README explains each section.
type ruleFile struct {
	Type     string            `yaml:"type"`
	ItemOf   Path              `yaml:"itemOf"`
	Children map[string]Path   `yaml:"children"`
	Life     Path              `yaml:"life"`
	Keys     map[string]string `yaml:"keys"`
	Ordered  []string          `yaml:"ordered"`

	Defaults     map[string]any    `yaml:"defaults"`
	Volatile     []string          `yaml:"volatile"`
	Derived      []string          `yaml:"derived"`
	Follows      map[string]string `yaml:"follows"`
	Late         []string          `yaml:"late"`
	LateSettings []string          `yaml:"lateSettings"`
	SelfMoving   map[string]string `yaml:"selfMoving"`

	Labels    []string                     `yaml:"labels"`
	Tags      []string                     `yaml:"tags"`
	Presence  []string                     `yaml:"presence"`
	Caseless  []string                     `yaml:"caseless"`
	Spellings map[string]string            `yaml:"spellings"`
	Synonyms  map[string]map[string]string `yaml:"synonyms"`
	Aliases   map[string]string            `yaml:"aliases"`

	ReadOnly []string       `yaml:"readOnly"`
	Unset    map[string]any `yaml:"unset"`

	SentEarly []string `yaml:"sentEarly"`
	Erratic   []string `yaml:"erratic"`
	Secrets   []string `yaml:"secrets"`
}

func readRuleFile(name string) (ruleFile, error) {
	var file ruleFile
	data, err := ruleFiles.ReadFile("rules/" + name)
	if err != nil {
		return file, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return file, fmt.Errorf("rules/%s: %w", name, err)
	}
	file.Type = strings.ToLower(file.Type)
	return file, nil
}

// apply writes the file's rules into the fields under root.
func (r *ruleFile) apply(root *field) {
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
	for _, list := range r.Children {
		root.at(list)[0].child = true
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

func nodeOf(value any) *node { return must(parseJSON(must(json.Marshal(value)))) }

// must stops on a fault in the embedded data, which a test loads whole.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
