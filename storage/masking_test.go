package storage_test

import (
	"bytes"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"aksdrift/audit"
	"aksdrift/collector"
	"aksdrift/collector/export"
	"aksdrift/model"
	"aksdrift/storage"
	"aksdrift/test/pgtest"
)

var format1Tables = []string{"histories", "texts", "bodies", "events", "records", "listings", "snapshots", "scope_members",
	"seals", "coverage", "states", "links", "actors", "entries", "changes"}

func connect(t *testing.T, location string) *sql.DB {
	driver := "sqlite"
	if strings.Contains(location, "://") {
		driver = "pgx"
	}
	db, err := sql.Open(driver, location)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func rowsOf(t *testing.T, db *sql.DB, table string) (all [][]any) {
	rows, err := db.Query("SELECT * FROM " + table)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	for rows.Next() {
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		must(t, rows.Scan(into...))
		all = append(all, row)
	}
	must(t, rows.Err())
	return all
}

// leakyStore puts the fixture at an empty location. Postgres gets its rows in the tables of format 1.
func leakyStore(t *testing.T, location string) string {
	if !strings.Contains(location, "://") {
		must(t, os.WriteFile(location, unpacked(t, "format1-secrets/sqlite.db"), 0o600))
		return location
	}
	must(t, pgtest.Exec(location, string(unpacked(t, "format1/postgres.sql"))))
	from, to := connect(t, leakyStore(t, filepath.Join(t.TempDir(), "source.db"))), connect(t, location)
	for _, table := range format1Tables {
		must(t, pgtest.Exec(location, "TRUNCATE "+table))
		for _, row := range rowsOf(t, from, table) {
			marks := make([]string, len(row))
			for i, value := range row {
				marks[i] = fmt.Sprintf("$%d", i+1)
				if blob, ok := value.([]byte); ok && blob == nil {
					row[i] = []byte{}
				}
			}
			_, err := to.Exec("INSERT INTO "+table+" VALUES ("+strings.Join(marks, ", ")+")", row...)
			must(t, err)
		}
	}
	return location
}

// traces returns what must not be left: the secrets' common beginning, and the hashes of what held one.
func traces(t *testing.T) [][]byte {
	all := [][]byte{[]byte("LEAK")}
	for line := range bytes.Lines(unpacked(t, "format1-secrets/export.jsonl")) {
		var read model.Batch
		must(t, export.AddLine(&read, line))
		for _, body := range read.Bodies {
			all = append(all, body.Key[:], hex.AppendEncode(nil, body.Key[:]))
		}
		for _, e := range read.Events {
			if e.Message != "" || e.Request != nil || e.Response != nil {
				all = append(all, fmt.Append(nil, e.Digest()))
			}
		}
	}
	return all
}

// tablesWithTraces unpacks every value, and each pruned past's checkpoint.
func tablesWithTraces(t *testing.T, location string, tables ...string) (found []string) {
	db, wanted := connect(t, location), traces(t)
	unpacker, err := zstd.NewReader(nil)
	must(t, err)
	defer unpacker.Close()
	for _, table := range tables {
		var content []byte
		for _, value := range slices.Concat(rowsOf(t, db, table)...) {
			blob, isBlob := value.([]byte)
			if !isBlob {
				blob = fmt.Append(nil, value)
			}
			plain, _ := unpacker.DecodeAll(blob, nil)
			var past struct{ Checkpoint []byte }
			_ = json.Unmarshal(plain, &past)
			content = slices.Concat(content, blob, plain, past.Checkpoint)
		}
		if slices.ContainsFunc(wanted, func(trace []byte) bool { return bytes.Contains(content, trace) }) {
			found = append(found, table)
		}
	}
	return found
}

func checkClean(t *testing.T, location string) {
	t.Helper()
	tables := slices.DeleteFunc(slices.Clone(format1Tables), func(table string) bool { return table == "seals" })
	tables = append(tables, "pruned_pasts", "record_blocks", "dictionaries", "change_templates")
	same(t, nil, tablesWithTraces(t, location, tables...))
	var exported bytes.Buffer // It also shows what is packed with a dictionary.
	must(t, open(t, location, false).Export(t.Context(), func(batch model.Batch) error { return export.Write(&exported, batch) }))
	same(t, false, bytes.Contains(exported.Bytes(), []byte("LEAK")))
	for _, name := range []string{location, location + "-wal"} {
		content, _ := os.ReadFile(name) // Postgres has neither.
		for _, trace := range traces(t) {
			if bytes.Contains(content, trace) {
				t.Errorf("%s still holds %q", filepath.Base(name), trace)
			}
		}
	}
}

// checkWhole judges a masked store, and looks for what its secrets stood beside.
func checkWhole(t *testing.T, store *storage.Store) {
	t.Helper()
	l := audit.New(store)
	_, err := l.Judge(t.Context())
	must(t, err)
	same(t, 0, l.MissingBodies())
	entries := listEntries(t, store)
	var owners []string
	for _, match := range regexp.MustCompile(`tags.owner "\w+">"(\w+)"`).FindAllStringSubmatch(entries, -1) {
		owners = append(owners, match[1])
	}
	same(t, []string{"b0", "c0", "a4", "b4", "c4"}, owners)
	// The failure just before the horizon has a row after it, which must not become a write of its own.
	same(t, 3, strings.Count(entries, " write failed "))
	same(t, 3, strings.Count(entries, "sku.capacity"))
}

func TestMigratingMasksAllThatAStoreHolds(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		location := leakyStore(t, newStore())
		same(t, []string{"bodies", "events", "records", "listings", "seals", "states", "entries", "changes"},
			tablesWithTraces(t, location, format1Tables...))
		// Two readers at once, neither of which judges.
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				store, err := storage.Open(t.Context(), location, storage.Options{})
				if err == nil {
					err = store.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
		checkClean(t, location)
		checkWhole(t, open(t, location, true))
	})
}

func TestMaskingThatStopsMidwayIsFinishedByTheNextOpen(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		location := leakyStore(t, newStore())
		// This fails the last step of masking, after the tables were migrated and everything else was rewritten.
		must(t, pgtest.Exec(location, `INSERT INTO texts VALUES (1, '[{ damaged')`))
		if _, err := storage.Open(t.Context(), location, storage.Options{}); err == nil {
			t.Fatal("masking did not fail")
		}
		same(t, []string{"bodies"}, tablesWithTraces(t, location, "bodies"))
		must(t, pgtest.Exec(location, `DELETE FROM texts WHERE id = 1`))
		open(t, location, false)
		checkClean(t, location)
		checkWhole(t, open(t, location, true))
	})
}

func TestImportingAnOldExportMasksItInAnyOrder(t *testing.T) {
	lines := slices.Collect(bytes.Lines(unpacked(t, "format1-secrets/export.jsonl")))
	reversed := slices.Clone(lines)
	slices.Reverse(reversed)
	for _, lines := range [][][]byte{lines, reversed} {
		location := filepath.Join(t.TempDir(), "store.db")
		store := open(t, location, true)
		options := collector.ImportOptions{Stdin: bytes.NewReader(slices.Concat(lines...))}
		_, err := collector.Import(t.Context(), []string{"-"}, options, audit.New(store).Add)
		must(t, err)
		checkWhole(t, store)
		checkClean(t, location)
	}
}
