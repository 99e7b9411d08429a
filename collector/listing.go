package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aksdrift/audit"
	"aksdrift/collector/internal/azure"
	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/diffing"
)

// listingSpread is how far the reads that share one snapshot's time may lie apart.
const listingSpread = 2 * time.Second

// listed is one resource in a listing, and when its page came.
type listed struct {
	audit.Read
	at audit.Time
}

func (l listed) id() string { return strings.ToLower(l.Resource) }

// state returns nil, which shows nothing, for a document that is not of its type.
func (l listed) state() *diffing.State {
	state, _ := diffing.Parse(l.Resource, l.Body.Data, diffing.View{})
	return state
}

// listing is one type's resources in one subscription.
type listing struct {
	kind      azure.Type
	path      string
	began     audit.Time
	resources []listed
	// seen has the lower-cased ID of all that was listed, kept or not.
	seen map[string]bool
	// err is why the listing may lack some.
	err error
}

// list lists the resources of a type, and keeps those whose lower-cased ID is wanted.
func (r *run) list(ctx context.Context, s *survey, kind azure.Type, wanted func(id string) bool) listing {
	l := listing{kind: kind, path: strings.ToLower(kind.Path(s.subscription, "")), began: r.clock(), seen: map[string]bool{}}
	var failures []error
	add := func(record frame.Record) error {
		at, resource := r.clock(), decode.ResourceID(record.Data)
		id := strings.ToLower(resource)
		if !diffing.Audited(id) {
			failures = append(failures, fmt.Errorf("item %d of a page: %w", record.Row, cmp.Or(record.Err, errNoID)))
		} else if !l.seen[id] && wanted(id) {
			read, err := decode.ReadState(&r.cleaner, resource, record.Data)
			if failures = append(failures, err); err == nil {
				l.resources = append(l.resources, listed{read, at})
			}
		}
		l.seen[id] = true
		return nil
	}
	err := r.azure.List(ctx, kind, s.subscription, "", add)
	if azure.Forbidden(err) && s.readable != nil {
		err = nil
		for _, group := range s.readable {
			err = errors.Join(err, r.azure.List(ctx, kind, s.subscription, group, add))
		}
	}
	if err = errors.Join(append(failures, err)...); err != nil {
		l.err = fmt.Errorf("listing %s: %w", kind.Name, err)
	}
	return l
}

var errNoID = errors.New("not a resource of the type")

func (r *run) clock() audit.Time { return audit.TimeOf(r.options.Now()) }

// snapshots returns the listing as one snapshot, or as several if throttling held up some of its pages: a write
// in the meantime must not seem to come after a read that shows it.
func (l listing) snapshots() []audit.Snapshot {
	var snapshots []audit.Snapshot
	for _, resource := range l.resources {
		if len(snapshots) == 0 || resource.at.Sub(snapshots[len(snapshots)-1].Time) > listingSpread {
			snapshots = append(snapshots, audit.Snapshot{Time: resource.at, Scope: l.path, APIVersion: l.kind.APIVersion, Complete: l.err == nil})
		}
		last := &snapshots[len(snapshots)-1]
		last.Reads = append(last.Reads, resource.Read)
	}
	return snapshots
}
