// Package pgtest gives tests a database of each dialect.
//
// Postgres is the server at AKSDRIFT_TEST_POSTGRES, or else a private one started from local binaries. Where there
// is neither the test is skipped, unless CI is set, when it fails.
package pgtest

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // The drivers that Open names.
	_ "modernc.org/sqlite"
)

// Each runs a test once on each dialect. It is given a function that returns the location of a new, empty store.
func Each(t *testing.T, test func(t *testing.T, newStore func() string)) {
	t.Run("sqlite", func(t *testing.T) {
		test(t, func() string { return filepath.Join(t.TempDir(), "store.db") })
	})
	t.Run("postgres", func(t *testing.T) {
		server := shared(t)
		test(t, func() string { return Database(t, server) })
	})
}

// URL returns the location of a new, empty Postgres database.
func URL(t testing.TB) string { return Database(t, shared(t)) }

// private is the server that the running tests share. The last of them to finish stops it.
var private struct {
	sync.Mutex
	server *Server
	users  int
}

func shared(t testing.TB) string {
	t.Helper()
	if address := os.Getenv("AKSDRIFT_TEST_POSTGRES"); address != "" {
		return address
	}
	private.Lock()
	defer private.Unlock()
	if private.users == 0 {
		private.server = launch(t)
	}
	private.users++
	t.Cleanup(func() {
		private.Lock()
		defer private.Unlock()
		private.users--
		if private.users == 0 {
			private.server.remove()
		}
	})
	return private.server.URL
}

// Database creates a database on a server for the length of the test, and returns its URL.
func Database(t testing.TB, server string) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	if err := Exec(server, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := Exec(server, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + name
	return address.String()
}

// Open connects to a store of either dialect, for tests that look behind the product.
func Open(location string) (*sql.DB, error) {
	if strings.HasPrefix(location, "postgres") {
		return sql.Open("pgx", location)
	}
	return sql.Open("sqlite", location+"?_pragma=busy_timeout(5000)")
}

// Exec runs statements on a store of either dialect.
func Exec(location, statements string) error {
	db, err := Open(location)
	if err != nil {
		return err
	}
	_, err = db.Exec(statements)
	return errors.Join(err, db.Close())
}

// Missing skips a test that lacks a program, and fails it in CI, where nothing may be skipped.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}
