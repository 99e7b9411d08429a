package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aksdrift/audit/analysis/revert"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	runningVersion diffing.Path = "properties.currentKubernetesVersion"
	askedVersion   diffing.Path = "properties.kubernetesVersion"
)

var kubernetesVersions = []diffing.Path{
	runningVersion, askedVersion, timeline.AnyPool + ".orchestratorVersion", timeline.AnyPool + ".currentOrchestratorVersion",
}

func versionSkew(f *facts) []model.Hit {
	var hits []model.Hit
	for _, p := range f.pools() {
		if s := skewOf(p.name, p.cluster.State.Get); s.tooFar() {
			effect := "That is the most that AKS supports, so it blocks the next upgrade."
			if s.behind() > s.supported() {
				effect = fmt.Sprintf("AKS supports no more than %d.", s.supported())
			}
			h, since := f.hitOnSkew(p.cluster.ID, s, model.End)
			h.Message = model.Say("Node pool %s runs %s, %s minor versions behind the control plane's %s (%s). %s",
				poolOf(p.cluster.ID, p.name), s.nodes, s.behind(), s.control, since, effect)
			h.Command = revert.AKS(p.cluster.ID+"/agentPools/"+p.name, "upgrade", "--kubernetes-version", s.control)
			hits = append(hits, h)
		}
	}
	return append(hits, f.endedSkews()...)
}

// endedSkews returns a hit for each node pool that was too far behind until it was upgraded or deleted. One that was so for no
// longer than an upgrade takes was only waiting for its turn.
func (f *facts) endedSkews() []model.Hit {
	var hits []model.Hit
	ofPools := lists.Filter(f.Find(arm.TypeCluster, append(slices.Clip(kubernetesVersions), timeline.AnyPool)...),
		func(m match) bool { return m.Whole() && len(m.Names) > 0 })
	for _, edits := range timeline.ByEntryAndName(ofPools) {
		m := edits[0]
		cluster, pool, until := m.Entry.RootID(), m.Names[0], m.When()
		if s := f.skewAt(cluster, pool, until-1); s.tooFar() && !f.skewAt(cluster, pool, until).tooFar() {
			h, since := f.hitOnSkew(cluster, s, until-1)
			h.ResolvedAt = until
			h.Message = model.Say("Node pool %s ran %s, %s minor versions behind the control plane's %s (%s).",
				poolOf(cluster, pool), s.nodes, s.behind(), s.control, since)
			if until.Sub(h.Start) > timeline.LongestUpgrade {
				hits = append(hits, h)
			}
		}
	}
	return hits
}

// hitOnSkew starts a hit at the entry since which a node pool has been so far behind. A later patch of the control plane is no
// new finding, and a further minor version is.
func (f *facts) hitOnSkew(cluster string, s skew, at model.Time) (model.Hit, model.Message) {
	poolPath := timeline.Pools.Item(s.pool)
	path := poolPath.Member("orchestratorVersion")
	h, since := f.hitOnState(cluster, path, at, runningVersion, askedVersion, path, poolPath)
	onset, _ := f.cause(strings.ToLower(cluster), at)
	edits, _ := timeline.SplitAt(f.Find(arm.TypeCluster, append(slices.Clip(kubernetesVersions), poolPath)...), at)
	for _, m := range slices.Backward(edits) {
		if !m.Whole() {
			continue
		}
		if before := f.skewAt(cluster, s.pool, m.When()-1); !before.tooFar() || before.behind() < s.behind() {
			onset = m.Entry
			break
		}
	}
	if onset != nil {
		cite(&h, onset)
		h.Start = onset.Time
	}
	return h, since
}

// skew has the Kubernetes versions of a node pool and of its control plane.
type skew struct{ pool, nodes, control string }

func skewOf(pool string, get func(diffing.Path) diffing.Value) skew {
	path := timeline.Pools.Item(pool)
	return skew{
		pool:    pool,
		nodes:   cmp.Or(get(path.Member("currentOrchestratorVersion")).Text(), get(path.Member("orchestratorVersion")).Text()),
		control: cmp.Or(get(runningVersion).Text(), get(askedVersion).Text()),
	}
}

func (f *facts) skewAt(cluster, pool string, t model.Time) skew {
	return skewOf(pool, func(path diffing.Path) diffing.Value { return f.ValueAt(strings.ToLower(cluster), path, t) })
}

func (s skew) behind() int { return minorOf(s.control) - minorOf(s.nodes) }

func (s skew) tooFar() bool { return minorOf(s.nodes) > 0 && s.behind() >= s.supported() }

// supported returns by how many minor versions the control plane may lead its node pools.
func (s skew) supported() int {
	if minorOf(s.control) >= 28 {
		return 3
	}
	return 2
}

// minorOf returns 30 for 1.30.6, and 0 for what is no version.
func minorOf(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}
