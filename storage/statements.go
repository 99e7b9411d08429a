package storage

import (
	"context"
	"database/sql"
	"sync"
)

// statements keeps the statements that come again and again prepared. SQLite takes longer to prepare most than to run them.
type statements struct {
	db *sql.DB

	mu       sync.Mutex
	uses     map[string]int
	prepared map[string]*sql.Stmt
}

const (
	// usesToPrepare passes over the statements that have their values written into them.
	usesToPrepare  = 3
	mostStatements = 200
)

func newStatements(db *sql.DB) *statements {
	return &statements{db: db, uses: map[string]int{}, prepared: map[string]*sql.Stmt{}}
}

// in returns a statement for a transaction, which the caller closes.
func (s *statements) in(ctx context.Context, tx *sql.Tx, query string) (*sql.Stmt, error) {
	statement, err := s.kept(ctx, query)
	switch {
	case err != nil:
		return nil, err
	case statement == nil:
		return tx.PrepareContext(ctx, query)
	}
	return tx.StmtContext(ctx, statement), nil
}

// kept returns nil for a statement that is not worth keeping.
func (s *statements) kept(ctx context.Context, query string) (*sql.Stmt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if statement := s.prepared[query]; statement != nil || len(s.prepared) == mostStatements {
		return statement, nil
	}
	if len(s.uses) == mostStatements {
		clear(s.uses)
	}
	if s.uses[query]++; s.uses[query] < usesToPrepare {
		return nil, nil
	}
	statement, err := s.db.PrepareContext(ctx, query)
	if err == nil {
		s.prepared[query] = statement
	}
	return statement, err
}
