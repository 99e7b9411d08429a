package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aksdrift/collector/internal/azure"
	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// listingSpread is how far the reads that share one snapshot's time may lie apart.
const listingSpread = time.Second

// listed is one resource in a listing, and when its page came.
type listed struct {
	model.Read
	at      model.Time
	version string
}

func (l listed) id() string { return strings.ToLower(l.Resource) }

// state returns nil, which shows nothing, for a document that is not of its type.
func (l listed) state() *diffing.State {
	state, _ := diffing.Parse(l.Resource, l.Body.Data, diffing.View{})
	return state
}

// listing is one type's resources in one subscription.
type listing struct {
	kind      *arm.ResourceType
	path      string
	began     model.Time
	resources []listed
	// seen has the lower-cased ID of all that was listed, kept or not.
	seen map[string]bool
	// waiting has the lower-cased IDs of the clusters under which it was not this run's turn to list.
	waiting []string
	// err is why the listing may lack some.
	err error
}

func (r *run) newListing(s *survey, kind *arm.ResourceType) listing {
	return listing{kind: kind, path: s.scope() + "/providers/" + kind.Key(), began: r.clock(), seen: map[string]bool{}}
}

func (l *listing) addFailure(err error) {
	if err != nil {
		l.err = errors.Join(l.err, fmt.Errorf("listing %s: %w", l.kind.Name, err))
	}
}

// listSubscription lists a whole subscription or, where that is refused, each of its groups that can be read.
func (r *run) listSubscription(ctx context.Context, s *survey, l *listing, wanted func(id string) bool) {
	add := r.adder(l, wanted)
	err := r.azure.List(ctx, l.kind, s.subscription, "", add)
	if !azure.Forbidden(err) || s.readable == nil {
		l.addFailure(err)
		return
	}
	for _, group := range s.readable {
		l.addFailure(r.azure.List(ctx, l.kind, s.subscription, group, add))
	}
}

// adder returns a function that adds to l each resource whose lower-cased ID is wanted.
func (r *run) adder(l *listing, wanted func(id string) bool) azure.Emit {
	return func(record frame.Record, version string) error {
		at := r.clock()
		resource := decode.ResourceID(record.Data)
		id := strings.ToLower(resource)
		switch {
		case arm.Type(id) != l.kind.Key():
			l.addFailure(fmt.Errorf("item %d of a page: %w", record.Row, cmp.Or(record.Err, errNoID)))
		case !arm.Is(id):
			// A subscription's role assignments include those of its management groups.
		case !l.seen[id] && wanted(id):
			read, err := decode.ReadState(&r.cleaner, resource, record.Data)
			l.addFailure(err)
			if err == nil {
				l.resources = append(l.resources, listed{read, at, version})
			}
		}
		l.seen[id] = true
		return nil
	}
}

var errNoID = errors.New("not a resource of the type")

func (r *run) clock() model.Time { return model.TimeOf(r.azure.Now()) }

// snapshots returns the listing as one snapshot, or as several if throttling held up some of its pages. Each has the
// time of its last read: a write in the meantime must not seem to come after a read that shows it.
func (l listing) snapshots() []model.Snapshot {
	var snapshots []model.Snapshot
	var began model.Time
	for _, resource := range l.resources {
		if len(snapshots) == 0 || resource.at.Sub(began) > listingSpread || resource.version != lists.Last(snapshots).APIVersion {
			began = resource.at
			snapshots = append(snapshots, model.Snapshot{Scope: l.path, APIVersion: resource.version, Complete: l.err == nil})
		}
		last := &snapshots[len(snapshots)-1]
		last.Time, last.Reads = max(last.Time, resource.at), append(last.Reads, resource.Read)
	}
	return snapshots
}
