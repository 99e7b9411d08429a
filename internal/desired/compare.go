package desired

import (
	"slices"
	"strings"

	"aksdrift/diffing"
)

// comparison gathers the drift of one cluster, by source, and says each thing once.
type comparison struct {
	cluster Cluster
	drifts  []Drift
	said    map[string]bool
}

// compare checks a cluster's declarations. With strayPools, some pool in the files may be this cluster's too.
func compare(cluster Cluster, declarations []declaration, strayPools bool) []Drift {
	c := comparison{cluster: cluster, said: map[string]bool{}}
	var pools []string
	unclear := strayPools
	for _, d := range declarations {
		w := newWish(d, cluster)
		c.check(d, w)
		pools, unclear = append(pools, w.pools...), unclear || w.unclear
	}
	if i := slices.IndexFunc(declarations, func(d declaration) bool { return d.whole }); i >= 0 && len(pools) > 0 {
		c.undeclaredPools(c.result(declarations[i].source), pools, unclear)
	}
	return c.drifts
}

func (c *comparison) result(source string) *diffing.Result {
	i := slices.IndexFunc(c.drifts, func(d Drift) bool { return d.Source == source })
	if i < 0 {
		i, c.drifts = len(c.drifts), append(c.drifts, Drift{Resource: c.cluster.ID, Source: source})
	}
	return &c.drifts[i].Result
}

func (c *comparison) check(d declaration, w *wish) {
	out, found := c.result(d.source), c.cluster.State.Check(w.request)
	for _, change := range found.Changes {
		// A member that was left out of a whole set looks like one that Azure has in excess.
		if !slices.ContainsFunc(w.gaps, func(gap diffing.Reason) bool { return change.Path.Within(gap.Path) }) {
			c.change(out, change)
		}
	}
	for _, reason := range found.Suppressed {
		c.suppress(out, reason)
	}
	for _, gap := range slices.Concat(found.Unknown, w.gaps) {
		if !slices.ContainsFunc(found.Changes, func(c diffing.Change) bool { return isPool(c.Path) && gap.Path.Within(c.Path) }) {
			c.unknown(out, gap.Reason, c.namesOf(d, w, gap.Path)...)
		}
	}
	for _, skipped := range d.skipped {
		c.unknown(out, skipped.Reason, skipped.Path)
	}
}

// namesOf names a declaration itself where nothing of it could be checked.
func (c *comparison) namesOf(d declaration, w *wish, path diffing.Path) []diffing.Path {
	if poolsPath.Within(path) && len(path) < len(poolsPath) {
		return []diffing.Path{diffing.Path(d.name)}
	}
	return w.declaredNames(path)
}

func (c *comparison) undeclaredPools(out *diffing.Result, declared []string, unclear bool) {
	for name, pool := range c.cluster.State.Get(poolsPath).Items() {
		change := diffing.Change{Path: poolsPath.Item(name), After: pool}
		switch {
		case slices.ContainsFunc(declared, func(own string) bool { return strings.EqualFold(own, name) }):
		case unclear && excuseFor(change, c.cluster.State) == "":
			c.unknown(out, reasonPoolsUnclear, change.Path)
		default:
			c.change(out, change)
		}
	}
}

func (c *comparison) change(out *diffing.Result, change diffing.Change) {
	if reason := excuseFor(change, c.cluster.State); reason != "" {
		c.suppress(out, diffing.Reason{Path: change.Path, Reason: reason})
		return
	}
	// Two files that disagree on a value are both reported, but a pool is missing only once.
	declared := change.Before.String()
	if isPool(change.Path) {
		declared = ""
	}
	if c.first("change", change.Path, strings.Trim(declared, `"`)) {
		out.Changes = append(out.Changes, change)
	}
}

func (c *comparison) suppress(out *diffing.Result, reason diffing.Reason) {
	if c.first("suppressed", reason.Path, reason.Reason) {
		out.Suppressed = append(out.Suppressed, reason)
	}
}

func (c *comparison) unknown(out *diffing.Result, reason string, names ...diffing.Path) {
	for _, name := range names {
		if c.first("unknown", name, reason) {
			out.Unknown = append(out.Unknown, diffing.Reason{Path: name, Reason: reason})
		}
	}
}

// first reports whether something has not been said yet.
func (c *comparison) first(list string, path diffing.Path, detail string) bool {
	if isPool(path) {
		path = diffing.Path(strings.ToLower(string(path)))
	}
	key := list + "\n" + string(path) + "\n" + detail
	said := c.said[key]
	c.said[key] = true
	return !said
}

func isPool(path diffing.Path) bool {
	_, rest, ok := path.Match(poolsPath + "[*]")
	return ok && rest == ""
}
