package desired

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func testScope(t testing.TB, variables string) *scope {
	t.Helper()
	values, err := parseJSON([]byte(`{"definitions": {"login": {"type": "object",
		"properties": {"key": {"type": "securestring"}}}},
		"parameters": {"name": {"defaultValue": "[variables('word')]"}, "unset": {}, "login": {"$ref": "#/definitions/login",
			"defaultValue": {"key": "k"}}},
		"variables": {` + variables + `"word": "books", "self": "[variables('self')]", "list": ["a", "[parameters('name')]"],
			"map": {"Key": [1, 2]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return newScope(asObject(values[0]), nil, new(budget))
}

func TestEvaluate(t *testing.T) {
	for expression, want := range map[string]string{
		"plain":                  `"plain"`,
		"[not closed":            `"[not closed"`,
		"[[escaped]":             `"[escaped]"`,
		"[ PARAMETERS('Name') ]": `"books"`,
		"[concat('it''s ', -007, variables('word'))]":    `"it's -7books"`,
		"[concat(variables('list'), variables('list'))]": `["a","books","a","books"]`,
		"[format('{1}-{0} {{x}}', 'a', 2)]":              `"2-a {x}"`,
		"[variables('map').key[1]]":                      `2`,
		"[variables('map')['Key'][2]]":                   reasonExpression,
		"[format('{0:N2}', 1)]":                          reasonExpression,
		"[format('{1}', 1)]":                             reasonExpression,
		"[resourceGroup().location]":                     reasonExpression,
		"[variables('self')]":                            reasonExpression,
		"[concat('a' 'b')]":                              reasonExpression,
		"[concat('a)]":                                   reasonExpression,
		"[]":                                             reasonExpression,
		"[format('{0}/x', parameters('unset'))]":         reasonNoValue,
		"[parameters('login').key]":                      reasonSecret,
		"[" + strings.Repeat("concat(", 1e5) + "'a'" + strings.Repeat(")", 1e5) + "]": reasonExpression,
		"[variables('map')" + strings.Repeat(".a", 1e5) + "]":                         reasonExpression,
	} {
		value := testScope(t, "").evaluate(expression)
		got, _ := json.Marshal(value)
		if uncheckedReason(value) != want && string(got) != want {
			t.Errorf("%.60s: got %#v, want %s", expression, value, want)
		}
	}
}

func TestGrowingExpressionsAreCutOff(t *testing.T) {
	for _, doubling := range []string{`"[concat(PREVIOUS, PREVIOUS)]"`, `"[format('{0}{0}{0}', PREVIOUS)]"`,
		`["[PREVIOUS]", "[PREVIOUS]"]`} {
		variables := `"v0": "x",`
		for i := 1; i <= 60; i++ {
			variables += fmt.Sprintf(`"v%d": %s,`, i,
				strings.ReplaceAll(doubling, "PREVIOUS", fmt.Sprintf("variables('v%d')", i-1)))
		}
		if got := uncheckedReason(testScope(t, variables).evaluate("[variables('v60')]")); got != reasonTooLarge {
			t.Errorf("%s: got %q, want %s", doubling, got, reasonTooLarge)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{"concat('a''b', -1, variables('list')[0])", "format('{0}{{', variables('map').Key[1])",
		"parameters('unset').a"} {
		f.Add(seed)
	}
	template := testScope(f, "").template
	f.Fuzz(func(t *testing.T, text string) {
		s := newScope(template, nil, new(budget))
		if _, err := json.Marshal(s.evaluate("[" + text + "]")); err != nil {
			t.Errorf("the result is no JSON: %v", err)
		}
		if got := s.evaluate("['" + strings.ReplaceAll(text, "'", "''") + "']"); got != text {
			t.Errorf("quoted, %q reads as %#v", text, got)
		}
	})
}
