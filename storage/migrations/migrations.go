// Package migrations embeds the store's schema as goose SQL, in one folder for each dialect. A released migration
// is never edited.
package migrations

import "embed"

// FS holds the folders postgres and sqlite, whose files have the same numbers.
//
//go:embed postgres/*.sql sqlite/*.sql
var FS embed.FS
