package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"aksdrift/internal/ledger"
	"aksdrift/internal/query"
	"aksdrift/storage"
)

// location returns --db, or else a file in the user's data folder.
func (a *app) location() (string, error) {
	if a.db != "" {
		return a.db, nil
	}
	folder := os.Getenv("XDG_DATA_HOME")
	home, err := os.UserHomeDir()
	switch {
	case folder != "":
	case err != nil:
		return "", fmt.Errorf("give --db, since there is no data folder: %w", err)
	case runtime.GOOS == "windows":
		folder = cmp.Or(os.Getenv("LOCALAPPDATA"), home)
	case runtime.GOOS == "darwin":
		folder = filepath.Join(home, "Library", "Application Support")
	default:
		folder = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(folder, "aksdrift", "aksdrift.db"), nil
}

// withStore runs work on the store at --db. Only with write is it created or migrated.
func (a *app) withStore(ctx context.Context, write bool, work func(*storage.Store) error) error {
	location, err := a.location()
	if err != nil {
		return err
	}
	options := storage.Options{Write: write}
	if a.dbEntra {
		if options.Password, err = entraPassword(location); err != nil {
			return err
		}
	}
	err = withOpened(ctx, location, options, work)
	if errors.Is(err, storage.ErrNoStore) {
		return fmt.Errorf("%w; `aksdrift collect` or `aksdrift import` makes one", err)
	}
	return err
}

// withExisting is withStore for a command that alters a store and must not make one.
func (a *app) withExisting(ctx context.Context, work func(*storage.Store) error) error {
	if err := a.withStore(ctx, false, func(*storage.Store) error { return nil }); errors.Is(err, storage.ErrNoStore) {
		return err
	}
	return a.withStore(ctx, true, work)
}

// withScratch runs work on a store that is gone afterwards.
func withScratch(ctx context.Context, work func(*storage.Store) error) error {
	folder, err := os.MkdirTemp("", "aksdrift-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	return withOpened(ctx, filepath.Join(folder, "scratch.db"), storage.Options{Write: true}, work)
}

func withOpened(ctx context.Context, location string, options storage.Options, work func(*storage.Store) error) error {
	store, err := storage.Open(ctx, location, options)
	if err != nil {
		return err
	}
	err = work(store)
	return cmp.Or(err, store.Close())
}

// withReader runs work on a store that must exist, and needs no right but to read it.
func (a *app) withReader(ctx context.Context, priorityFile string, work func(*query.Reader) error) error {
	return a.withStore(ctx, false, func(store *storage.Store) error {
		reader, err := a.reader(store, priorityFile)
		if err != nil {
			return err
		}
		return work(reader)
	})
}

func (a *app) reader(store *storage.Store, priorityFile string) (*query.Reader, error) {
	priorities, err := a.priorities(priorityFile)
	return &query.Reader{Store: store, Opinions: a.config.Opinions, Priorities: priorities, Now: a.now}, err
}

// judge ends every command that stores, and tells what the ledger had to leave out.
func (a *app) judge(ctx context.Context, l *ledger.Ledger) error {
	newer, err := l.Judge(ctx)
	if newer > 0 {
		a.say(fmt.Sprintf("warning: %d resources were judged by a newer aksdrift, and are left for it", newer))
	}
	if sealed := l.Sealed(); sealed > 0 {
		a.say(fmt.Sprintf("skipped %d records from a time that has been pruned", sealed))
	}
	return err
}
