package diffing

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

// CleanEdits returns the edits of a change record in order, with secrets masked. An edit stays even where both of
// its values then look the same, since it tells that the secret moved.
func CleanEdits(resourceID string, edits []Edit) []Edit {
	t := targetOf(arm.Type(resourceID))
	edits = slices.Clone(edits)
	for i, edit := range edits {
		at := locateEdit(t.document(), edit.Path)
		edits[i].Previous = at.clean(edit.Previous)
		edits[i].New = at.clean(edit.New)
	}
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Path, b.Path) })
	return edits
}

// editedMember is the member or item that an edit's path ends in.
type editedMember struct {
	parent, own *field
	recordStep
	// above names the steps that lead to it.
	above []string
	// inSecret tells that it, or a member above it, is a secret.
	inSecret bool
}

func locateEdit(root *field, path string) editedMember {
	steps := recordSteps(root, path)
	m := editedMember{parent: root, own: root, above: make([]string, 0, len(steps))}
	for _, step := range steps {
		isItem := m.own.item != nil && step.bracketed
		amongSecrets := holdsSecrets(m.name) && !m.own.cataloged && !m.parent.holdsUserNames()
		m.inSecret = m.inSecret || amongSecrets || !isItem && m.own.secretMember(step.name)
		m.above = append(m.above, m.name)
		m.parent, m.recordStep = m.own, step
		m.own = m.parent.under(nil, step.name)
	}
	return m
}

// clean masks one side of an edit. A record gives every value as text, also an object or a list.
func (m editedMember) clean(text *string) *string {
	if text == nil || isSwitch(*text) {
		return text
	}
	if m.inSecret || m.parent.secretValue(&node{name: m.name, kind: kindString, text: *text}) {
		return new(mask)
	}
	isSecrets := holdsSecrets(m.name) && !m.parent.holdsUserNames()
	n, err := parseJSON([]byte(*text))
	if err != nil || !n.container() {
		if isSecrets && err != nil && *text != "" || m.dependsOnNeighbour(*text) {
			return new(mask)
		}
		return new(cleanSetting(m.name, *text))
	}
	if m.own == userField {
		// It may be a text that only looks like JSON, so it keeps its form unless its structure shows a further secret.
		text = new(CleanText(*text))
		if n, err = parseJSON([]byte(*text)); err != nil {
			return text
		}
	}
	s := new(scrubber)
	if isSecrets {
		s.hideEach(n)
	}
	s.scrub(m.own, n)
	if m.own == userField && s.masked == 0 {
		return text
	}
	return new(string(appendJSON(nil, n)))
}

// dependsOnNeighbour reports whether only what a record leaves out could tell if a text is a secret: the name beside
// settings.env[0].value, or the flag before settings.args[1].
func (m editedMember) dependsOnNeighbour(text string) bool {
	if m.own.cataloged || m.parent.holdsUserNames() || text == "" {
		return false
	}
	return strings.EqualFold(m.name, "value") || m.index != noIndex && mayBeArgument(m.above, text)
}

// freeForm names the members in which users put what they like.
var freeForm = []string{"settings", "configurationsettings", "config", "parameters"}

// mayBeArgument reports whether an item of a list that lies under some steps may be the secret after a flag.
func mayBeArgument(steps []string, item string) bool {
	isFreeForm := func(step string) bool { return slices.Contains(freeForm, strings.ToLower(step)) }
	return slices.ContainsFunc(steps, isFreeForm) && !strings.HasPrefix(item, "--") && !strings.Contains(item, "://") &&
		!strings.HasPrefix(strings.ToLower(item), "/subscriptions/")
}
