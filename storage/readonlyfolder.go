package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"os"
)

// SQLite's readers take their locks in files beside the store, which are there only while someone has it open. Whoever may
// not make them, as on a backup volume, reads without locks, and then makes sure that the owner wrote nothing meanwhile.

var errWrittenMeanwhile = errors.New("it was written to while it was read from a folder that is read-only")

// unlessFolderIsReadOnly returns db if that can read the store, and else closes it and returns one that can.
func unlessFolderIsReadOnly(db *sql.DB, path, source string) *sql.DB {
	if _, err := db.Exec("PRAGMA schema_version"); !(sqliteDialect{}).forbidden(err) {
		return db
	}
	_ = db.Close() // It has read nothing.
	db = sql.OpenDB(readOnlyFolder{db.Driver(), path, source})
	db.SetMaxIdleConns(0) // A connection without locks would not notice later writes.
	return db
}

type readOnlyFolder struct {
	driver       driver.Driver
	path, source string
}

func (f readOnlyFolder) Driver() driver.Driver { return f.driver }

func (f readOnlyFolder) Connect(context.Context) (driver.Conn, error) {
	before, err := os.Stat(f.path)
	if err != nil {
		return nil, err
	}
	log, noLog := os.Stat(f.path + "-wal")
	_, noLocks := os.Stat(f.path + "-shm")
	switch {
	case noLog == nil && noLocks == nil:
		return f.driver.Open(f.source)
	case noLog == nil && log.Size() > 0:
		return nil, errors.New("its latest writes are in the -wal file, which cannot be read in a read-only folder " +
			"without the -shm file: copy the store and its -wal file to a folder that you may write to")
	}
	conn, err := f.driver.Open(f.source + "&immutable=1")
	if err != nil {
		return nil, err
	}
	return unlockedConn{conn, f.path, before}, nil
}

type unlockedConn struct {
	driver.Conn
	path   string
	before os.FileInfo
}

// BeginTx has nothing to begin, since the file is taken not to change. The connection is its own transaction.
func (c unlockedConn) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return c, nil }

func (unlockedConn) Rollback() error { return nil }

func (c unlockedConn) Commit() error {
	after, err := os.Stat(c.path)
	if err == nil && (!after.ModTime().Equal(c.before.ModTime()) || after.Size() != c.before.Size()) {
		return errWrittenMeanwhile
	}
	return err
}
