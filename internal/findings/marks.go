package findings

import (
	"slices"
	"strings"

	"aksdrift/diffing"
)

const (
	anyLabel = anyPool + ".nodeLabels[*]"
	anyTaint = anyPool + ".nodeTaints[*]"

	systemPrefix   = "kubernetes.azure.com/"
	spotKey        = systemPrefix + "scalesetpriority"
	priorityKey    = systemPrefix + "priority"
	criticalAddons = "CriticalAddonsOnly"
)

// mark is a label or a taint that an edit of anyLabel or anyTaint adds, changes or removes.
type mark struct {
	match
	taint bool
}

func marks(edits []match) []mark {
	return collect(edits, func(m match) mark {
		_, taint := m.match(anyTaint)
		return mark{m, taint}
	})
}

func (m mark) key() string {
	if m.taint {
		return taintKey(m.names[1])
	}
	return m.names[1]
}

func (m mark) String() string {
	if m.taint {
		return m.names[1]
	}
	return m.names[1] + "=" + m.value().Text()
}

func (m mark) system() bool {
	prefix, _, prefixed := strings.Cut(m.key(), "/")
	return prefixed && equalsFold(prefix, "kubernetes.azure.com", "kubernetes.io") || m.taint && m.key() == criticalAddons
}

// set returns the path of all the pool's labels, or of all its taints.
func (m mark) set() diffing.Path {
	if m.taint {
		return poolList.Item(m.names[0]).Member("nodeTaints")
	}
	return poolList.Item(m.names[0]).Member("nodeLabels")
}

func taintKey(taint string) string {
	if end := strings.IndexAny(taint, "=:"); end >= 0 {
		return taint[:end]
	}
	return taint
}

// replacedIn reports whether the same write gave a removed taint's key another value or effect.
func (m mark) replacedIn(write []mark) bool {
	return m.taint && slices.ContainsFunc(write, func(other mark) bool {
		return other.added() && other.set() == m.set() && other.key() == m.key()
	})
}

// stillMissing reports whether the pool that lost a mark lives on without it.
func (f *facts) stillMissing(m mark) bool {
	for key := range f.latest(m.event.root, m.set()).Items() {
		if key == m.key() || m.taint && taintKey(key) == m.key() {
			return false
		}
	}
	return !f.poolRemovedSince(m.match)
}

// restoreCommand puts lost marks of one set back. The command replaces the set, so it repeats what the pool has.
func (f *facts) restoreCommand(lost ...mark) string {
	m := lost[0]
	all := collect(filter(lost, f.stillMissing), mark.String)
	now := f.latest(m.event.root, m.set())
	if now.Hidden() || !f.states[m.event.root].Knows(m.set()) {
		return "" // It would drop whatever of the set has not been seen.
	}
	if !m.taint {
		return labelsCommand(m.event.resource(), m.names[0], now, all...)
	}
	for taint := range now.Items() {
		all = append(all, taint)
	}
	if !every(all, func(taint string) bool { return strings.Contains(taint, "=") }) {
		return "" // The command refuses a taint with no value.
	}
	return poolCommand(m.event.resource(), m.names[0], "update", "--node-taints", strings.Join(distinct(all), ","))
}

func labelsCommand(cluster, pool string, labels diffing.Value, more ...string) string {
	for key, value := range labels.Items() {
		more = append(more, key+"="+value.Text())
	}
	return poolCommand(cluster, pool, "update", append([]string{"--labels"}, distinct(more)...)...)
}

// dropped returns the marks that a write took from a set, beside which m was lost.
func dropped(m mark) []mark {
	write := marks(matching(m.event.edits, anyLabel, anyTaint))
	return filter(write, func(other mark) bool { return other.removed() && other.set() == m.set() && !other.replacedIn(write) })
}
