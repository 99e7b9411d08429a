package arm

// Rules tell how two documents of a type are compared. Package diffing applies them, and types/README.md explains each.
type Rules struct {
	ItemOf  string            `yaml:"itemOf"`
	Life    string            `yaml:"life"`
	Keys    map[string]string `yaml:"keys"`
	Ordered []string          `yaml:"ordered"`
	// OneOrMany maps a single value to the list beside it that holds the same set when it has several.
	OneOrMany map[string]string `yaml:"oneOrMany"`

	Defaults     map[string]any    `yaml:"defaults"`
	OffUnless    map[string]string `yaml:"offUnless"`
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

	// NotSettings is for comparing two resources, and not one with its past.
	NotSettings []string `yaml:"notSettings"`
}
