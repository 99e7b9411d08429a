package collector

import (
	"context"
	"fmt"

	"aksdrift/model"
)

// source is one way of reading Azure. To add one, implement this, add it to sources, and give its feed a line in audit.
type source interface {
	// plan returns the readings to make. One that is known to lack a role has its Err set and is still tried, since
	// a role on a single resource may let it read something; but it then covers nothing.
	plan(r *run) []Reading
	// read sends to out what the store lacks of a reading, which r.covered tells, and covers what it has read.
	read(ctx context.Context, r *run, reading Reading, out *batcher) error
	// check notes for doctor whether the planned readings of one scope would work, and what they would give.
	check(ctx context.Context, d *doctor, readings []Reading)
}

// sources are in the order in which doctor checks them.
var sources = []source{snapshotSource{}, activityLogSource, changesSource, workspaceSource, clusterLogSource{}}

// Reading tells what was read from one feed for one scope and filter, which are as in model.Coverage.
type Reading struct {
	Feed          model.Feed
	Scope, Filter string
	Tally         Tally
	// Err is why the reading stopped or left something out. What it had read is stored.
	Err error
	// LastSuccess is the time up to which this or an earlier run has read the source, or 0.
	LastSuccess model.Time
}

// String names the source.
func (r Reading) String() string {
	if r.Filter == "" {
		return fmt.Sprintf("%s of %s", r.Feed, r.Scope)
	}
	return fmt.Sprintf("%s of %s, resource group %s", r.Feed, r.Scope, r.Filter)
}
