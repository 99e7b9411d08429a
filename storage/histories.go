package storage

import (
	"context"

	"aksdrift/audit/membership"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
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
	// PrunedUntil is the time before which it has been pruned, or 0.
	PrunedUntil model.Time
}

// Analyses returns the keys of the analyses that see the history, its own first. One that is not shown has none.
func (h History) Analyses() []string {
	return membership.Membership{Cluster: h.Cluster, SharedWith: h.SharedWith}.Analyses(h.Key)
}

func keysOf(histories []History) []string {
	return lists.Map(histories, func(h History) string { return h.Key })
}

// Histories returns all histories, by key.
func (s *Store) Histories(ctx context.Context) (histories []History, err error) {
	err = s.read(ctx, func(q *session) { histories = q.histories(q.links()) })
	return histories, err
}

func (q *session) histories(links []membership.Link) []History {
	var histories []History
	var h History
	q.each(`SELECT h.key, h.resource, h.pool, coalesce(length(s.latest), 0) > 0, h.gone = 1, h.dirty_from IS NOT NULL, h.rules,
		h.pruned_until FROM histories h LEFT JOIN states s ON s.history_id = h.id ORDER BY h.key`, nil,
		list(&h.Key, &h.Resource, &h.Pool, &h.Living, &h.Gone, &h.Unjudged, &h.Rules, &h.PrunedUntil),
		func() { histories = append(histories, h) })
	clusters := membership.Resolve(keysOf(histories), links)
	for i := range histories {
		m := clusters[histories[i].Key]
		histories[i].Cluster, histories[i].SharedWith = m.Cluster, m.SharedWith
	}
	return histories
}

func (q *session) links() []membership.Link {
	var links []membership.Link
	var l membership.Link
	q.each("SELECT h.key, l.subject, l.target, l.tie FROM links l JOIN histories h ON h.id = l.history_id", nil,
		list(&l.History, &l.Subject, &l.Target, &l.Basis), func() { links = append(links, l) })
	return links
}

// States returns the last known state of each of these histories that has one.
func (s *Store) States(ctx context.Context, keys []string) (states map[string]*diffing.State, err error) {
	err = s.read(ctx, func(q *session) { states = q.states(keys) })
	return states, err
}

func (q *session) states(keys []string) map[string]*diffing.State {
	states := map[string]*diffing.State{}
	var key, name string
	var data []byte
	where := &condition{}
	where.and("length(s.latest) > 0 AND h.id IN (%s)", where.histories(keys))
	query := "SELECT h.key, s.codec, s.latest FROM states s JOIN histories h ON h.id = s.history_id WHERE " + where.String()
	q.each(query, where.args, list(&key, &name, &data), func() {
		states[key] = new(diffing.State)
		q.check(states[key].UnmarshalJSON(q.unpack(name, data)))
	})
	return states
}
