package model

import "strings"

// Replacement stands for each character that cannot be stored.
const Replacement = "\uFFFD"

// ValidText replaces what Postgres refuses in text: invalid UTF-8 and NUL. SQLite gets the same, so that both give the
// same answers.
func ValidText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, Replacement), "\x00", Replacement)
}
