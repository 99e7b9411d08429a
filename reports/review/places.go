package review

import (
	"cmp"
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports/config"
)

// places are where something happened, for each cluster that shares the resource and each set of tags that it had. One of them
// is enough to raise a finding, and it takes all to hide something: tagging a cluster env=test hides nothing that it did as prod.
type places []config.Place

func (p places) any(s config.Selector) bool { return slices.ContainsFunc(p, s.Selects) }

func (p places) all(s config.Selector) bool { return lists.Every(p, s.Selects) }

// places goes by the tags just before and just after some times. A rule on a node pool holds for its paths also where the whole
// cluster was written or read.
func (r *Review) places(cluster, resource string, path diffing.Path, times ...model.Time) (all places) {
	clusters := []string{cluster}
	if len(r.Shared) > 0 && r.Shared[model.HistoryOf(resource)] != nil {
		clusters = r.Shared[model.HistoryOf(resource)]
	}
	if pool, _, ok := path.Match(diffing.Pools + "[*]"); ok {
		resource = arm.Root(resource) + "/agentPools/" + pool[0]
	}
	for _, cluster := range clusters {
		for _, tags := range r.Tags[cluster].around(times) {
			all = append(all, config.Place{Cluster: cluster, Tags: tags, Resource: resource, Path: path})
		}
	}
	return all
}

// placesThen are those of one of an entry's changes, or of the entry itself.
func (r *Review) placesThen(e model.Entry, path diffing.Path) places {
	return r.places(e.Cluster, e.Resource, cmp.Or(path, diffing.PathOf(e.Resource)), e.Time)
}
