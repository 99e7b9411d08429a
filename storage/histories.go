package storage

import (
	"context"
	"slices"

	"aksdrift/audit"
	"aksdrift/diffing"
)

// History describes what the store holds on one top-level resource.
type History struct {
	Key string
	// Resource is the key as Azure spells it.
	Resource string
	// Cluster is the key of the cluster that it belongs to, or empty. SharedWith are others that use it too.
	Cluster    string
	SharedWith []string
	Pool       string
	// Living tells that there is a last known state, and Gone that the resource was deleted.
	Living, Gone bool
	// Unjudged tells that it has evidence which its entries do not reflect yet.
	Unjudged bool
	// Rules is the version of the rules that judged it.
	Rules int
	// SealedUntil is the time before which it has been pruned, or 0.
	SealedUntil audit.Time
}

// Histories returns all histories, by key.
func (s *Store) Histories(ctx context.Context) (histories []History, err error) {
	err = s.read(ctx, func(q *session) {
		var id, gone int64
		var cluster string
		users := map[int64][]string{}
		q.each("SELECT DISTINCT history_id, cluster_key FROM history_ties WHERE tie IN ($1, $2) ORDER BY cluster_key",
			list(int(audit.TieReference), int(audit.TieSubnet)), list(&id, &cluster), func() { users[id] = append(users[id], cluster) })
		var h History
		histories = nil
		q.each(`SELECT h.id, h.key, h.resource, coalesce(c.cluster_key, ''), h.pool, coalesce(length(s.latest), 0) > 0, h.gone,
			h.dirty_from IS NOT NULL, h.rules, h.sealed_until
			FROM histories h LEFT JOIN history_clusters c ON c.history_id = h.id LEFT JOIN states s ON s.history_id = h.id ORDER BY h.key`, nil,
			list(&id, &h.Key, &h.Resource, &h.Cluster, &h.Pool, &h.Living, &gone, &h.Unjudged, &h.Rules, &h.SealedUntil), func() {
				h.Gone, h.SharedWith = gone == 1, slices.DeleteFunc(users[id], func(c string) bool { return c == h.Cluster })
				histories = append(histories, h)
			})
	})
	return histories, err
}

// States returns the last known state of each of these histories that has one.
func (s *Store) States(ctx context.Context, keys []string) (map[string]*diffing.State, error) {
	states := map[string]*diffing.State{}
	err := s.read(ctx, func(q *session) {
		var key, name string
		var data []byte
		q.each("SELECT h.key, s.codec, s.latest FROM states s JOIN histories h ON h.id = s.history_id WHERE length(s.latest) > 0 AND h.id IN ("+
			historyIDs(keys)+")", nil, list(&key, &name, &data), func() {
			states[key] = new(diffing.State)
			q.check(states[key].UnmarshalJSON(q.unpack(name, data)))
		})
	})
	return states, err
}
