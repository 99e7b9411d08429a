package findings

import (
	"cmp"
	"fmt"
	"strings"

	"aksdrift/internal/arm"
)

func prioritiesChanged(f *facts) []Hit {
	var hits []Hit
	for _, e := range f.EntriesOn(f.Cluster) {
		if !strings.HasSuffix(e.Target, "/configmaps/cluster-autoscaler-priority-expander") || e.Failed() {
			continue
		}
		h := hitAt(e.Resource, e)
		h.Message = fmt.Sprintf("The autoscaler's priority list on cluster %s was %s (%s). Other node pools may now grow first; "+
			"AKS does not log what the list holds.", arm.Name(f.Cluster), cmp.Or(e.Detail, "written"), originOf(e))
		hits = append(hits, h)
	}
	return hits
}
