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
	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/storage"
	"aksdrift/test/pgtest"
)

var format1Tables = []string{"histories", "texts", "bodies", "events", "records", "listings", "snapshots", "scope_members",
	"seals", "coverage", "states", "links", "actors", "entries", "changes"}

var format2Tables = append(slices.Clone(format1Tables), "record_blocks", "dictionaries", "signals", "acknowledgements", "notices",
	"former_ids", "change_templates", "analyses", "causes", "findings", "hits", "tallies")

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

// leakyStore puts the fixture of a format at an empty location. Postgres gets its rows in the tables of that format.
func leakyStore(t *testing.T, format, location string) string {
	if !strings.Contains(location, "://") {
		must(t, os.WriteFile(location, unpacked(t, format+"-secrets/sqlite.db"), 0o600))
		return location
	}
	must(t, pgtest.Exec(location, string(unpacked(t, format+"/postgres.sql"))))
	from, to := connect(t, leakyStore(t, format, filepath.Join(t.TempDir(), "source.db"))), connect(t, location)
	for _, table := range map[string][]string{"format1": format1Tables, "format2": format2Tables}[format] {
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
	isTrace := func(body *diffing.Body) bool {
		return body != nil && slices.ContainsFunc(all, func(trace []byte) bool { return bytes.Equal(trace, body.Key[:]) })
	}
	exports := slices.Concat(unpacked(t, "format1-secrets/export.jsonl"), unpacked(t, "format2-secrets/export.jsonl"))
	for line := range bytes.Lines(exports) {
		var read model.Batch
		must(t, export.AddLine(&read, line))
		for _, body := range read.Bodies {
			if bytes.Contains(body.Data, all[0]) {
				all = append(all, body.Key[:], hex.AppendEncode(nil, body.Key[:]))
			}
		}
		for _, e := range read.Events {
			if e.Message != "" || isTrace(e.Request) || isTrace(e.Response) {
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
	tables := slices.DeleteFunc(slices.Clone(format2Tables), func(table string) bool { return table == "seals" })
	same(t, nil, tablesWithTraces(t, location, append(tables, "pruned_pasts")...))
	var exported bytes.Buffer // It also shows what is packed with a dictionary.
	must(t, export.Write(t.Context(), &exported, open(t, location, false)))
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
		location := leakyStore(t, "format1", newStore())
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
		location := leakyStore(t, "format1", newStore())
		// This fails masking after the tables were migrated, and the bodies rewritten.
		must(t, pgtest.Exec(location, `UPDATE states SET codec = 'damaged'`))
		if _, err := storage.Open(t.Context(), location, storage.Options{}); err == nil {
			t.Fatal("masking did not fail")
		}
		same(t, []string{"bodies"}, tablesWithTraces(t, location, "bodies"))
		must(t, pgtest.Exec(location, `UPDATE states SET codec = 'zstd'`))
		open(t, location, false)
		checkClean(t, location)
		checkWhole(t, open(t, location, true))
	})
}

func TestImportingAnOldExportMasksItInAnyOrder(t *testing.T) {
	for format, check := range map[string]func(*testing.T, *storage.Store){"format1": checkWhole, "format2": checkFormat2Whole} {
		lines := slices.Collect(bytes.Lines(unpacked(t, format+"-secrets/export.jsonl")))
		reversed := slices.Clone(lines)
		slices.Reverse(reversed)
		for _, lines := range [][][]byte{lines, reversed} {
			location := filepath.Join(t.TempDir(), "store.db")
			store := open(t, location, true)
			importLines(t, store, slices.Concat(lines...))
			check(t, store)
			checkClean(t, location)
		}
	}
}

func importLines(t *testing.T, store *storage.Store, lines []byte) {
	options := collector.ImportOptions{Stdin: bytes.NewReader(lines)}
	_, err := collector.Import(t.Context(), []string{"-"}, options, audit.New(store).Add)
	must(t, err)
}

func checkFormat2Whole(t *testing.T, store *storage.Store) {
	t.Helper()
	auditor := audit.New(store)
	_, err := auditor.Judge(t.Context())
	must(t, err)
	same(t, 0, auditor.MissingBodies())
	entries := listEntries(t, store)
	same(t, 4, strings.Count(entries, "tags.owner"))
	same(t, 2, strings.Count(entries, " write failed "))
	notices, err := store.Notices(t.Context())
	must(t, err)
	same(t, true, strings.Contains(notices.ByKey["alert 0123456789abcdef"].Data, `"finding":"0123456789abcdef"`))
}

func TestMigratingMasksAllThatFormat2Holds(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		location := leakyStore(t, "format2", newStore())
		same(t, []string{"bodies", "events", "listings", "seals", "states", "entries", "changes", "record_blocks", "dictionaries",
			"signals", "notices", "causes", "findings", "hits"}, tablesWithTraces(t, location, format2Tables...))
		store := open(t, location, true)
		checkClean(t, location)
		checkFormat2Whole(t, store)
		checkClean(t, location)
		same(t, []string{"n", "2"}, table(t, location, "SELECT count(*) AS n FROM aksdrift_causes WHERE object = 'Service vault/web'"))

		// The store and its old export are masked alike, so that importing that adds nothing.
		before, err := store.Fingerprint(t.Context())
		must(t, err)
		importLines(t, store, unpacked(t, "format2-secrets/export.jsonl"))
		must(t, store.Sweep(t.Context()))
		after, err := store.Fingerprint(t.Context())
		must(t, err)
		same(t, before, after)
	})
}

func TestADictionaryOutlivesNoSecretOfAPrunedBody(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		location := leakyStore(t, "format2", newStore())
		for _, table := range format2Tables {
			if table != "dictionaries" && table != "histories" {
				must(t, pgtest.Exec(location, "DELETE FROM "+table))
			}
		}
		open(t, location, false)
		checkClean(t, location)
	})
}
