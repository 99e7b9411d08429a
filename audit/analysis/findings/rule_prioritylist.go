package findings

import (
	"cmp"
	"strings"

	"aksdrift/model"
)

func prioritiesChanged(f *facts) []model.Hit {
	var hits []model.Hit
	for _, e := range f.EntriesOn(f.Cluster) {
		if !strings.HasSuffix(e.Target, "/configmaps/cluster-autoscaler-priority-expander") || e.Failed() {
			continue
		}
		h := hitAt(e.Resource, e)
		h.Message = model.Say("The autoscaler's priority list on cluster %s was %s (%s). Other node pools may now grow first; "+
			"AKS does not log what the list holds.", named(f.Cluster), cmp.Or(e.Detail, "written"), originOf(e))
		hits = append(hits, h)
	}
	return hits
}
