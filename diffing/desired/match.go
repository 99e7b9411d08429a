package desired

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

// matches sorts declarations by the cluster that they mean.
type matches struct {
	byCluster map[string][]declaration // by the cluster's ID
	unmatched []Drift
	// hasUnmatchedPools tells that some pool could not be matched and yet may belong to a known cluster.
	hasUnmatchedPools bool
	// unknownClusters names those that were to be checked and could not be matched.
	unknownClusters []string
	notes
}

func matchClusters(declarations []declaration, clusters []Cluster, chosen []string) matches {
	m := matches{byCluster: map[string][]declaration{}}
	nameless := map[string]int{} // by source
	for _, d := range declarations {
		if d.whole && d.cluster.name == "" {
			nameless[d.source]++
		}
	}
	for _, d := range declarations {
		fitting := d.cluster.narrow(clusters, chosen)
		wanted := fitting
		if len(chosen) > 0 {
			wanted = onlyChosen(fitting, chosen)
		}
		switch {
		case d.body == nil:
			m.addUnmatched(d, true, "it deploys a linked template, or a module that was not expanded")
		case d.cluster.name == "" && nameless[d.source] > 1:
			m.addUnmatched(d, true, "it has several clusters whose names cannot be evaluated; add a parameter file")
		case len(wanted) == 1:
			m.byCluster[wanted[0].ID] = append(m.byCluster[wanted[0].ID], d)
		case len(wanted) > 1:
			m.addUnmatched(d, true, fmt.Sprintf("%d known clusters fit the name %s; choose one with --cluster", len(wanted),
				d.cluster))
		case len(fitting) > 0:
			m.note("Left out what %s declares of %s, which is not the cluster asked for.", d.source, d.cluster)
		case d.cluster.name == "":
			m.addUnmatched(d, true, "it does not tell its cluster's name in Azure; give that with --cluster")
		default:
			m.addUnmatched(d, false, fmt.Sprintf("the store has no cluster %s", d.cluster))
		}
	}
	if len(chosen) > 0 {
		// Only the clusters that were asked for count, and each of them must be declared.
		m.unknownClusters = lists.Filter(chosen, func(id string) bool { return m.byCluster[id] == nil })
	} else if len(m.byCluster)+len(m.unknownClusters) == 0 {
		m.unknownClusters = lists.Map(m.unmatched, func(d Drift) string { return d.Source })
	}
	return m
}

func onlyChosen(clusters []Cluster, chosen []string) []Cluster {
	return lists.Filter(clusters, func(c Cluster) bool { return slices.Contains(chosen, c.ID) })
}

// narrow returns the clusters that an address may mean. What the file states must hold: a cluster of the same name
// in another group is another cluster. The choice, and then the guesses, decide what the file leaves open.
func (a address) narrow(clusters []Cluster, chosen []string) []Cluster {
	fitting := a.among(clusters)
	if wanted := onlyChosen(fitting, chosen); len(chosen) == 1 && len(wanted) == 1 {
		return wanted
	}
	if a.name == "" {
		if a.nameGuess == "" {
			return nil
		}
		fitting = address{name: a.nameGuess}.among(fitting)
	}
	if guessed := (address{group: a.groupGuess}).among(fitting); len(guessed) > 0 {
		return guessed
	}
	return fitting
}

func (a address) among(clusters []Cluster) []Cluster {
	fits := func(stated, actual string) bool { return stated == "" || strings.EqualFold(stated, actual) }
	return lists.Filter(clusters, func(c Cluster) bool {
		actual := addressOf(c.ID)
		return fits(a.name, arm.Name(c.ID)) && fits(a.subscription, actual.subscription) && fits(a.group, actual.group)
	})
}

// addUnmatched lists a declaration as not checked. With mayBeKnown, it may still be of a cluster in the store.
func (m *matches) addUnmatched(d declaration, mayBeKnown bool, why string) {
	m.note("Not all of %s was checked: %s.", d.source, why)
	if mayBeKnown && !d.whole {
		m.hasUnmatchedPools = true
	} else if name := cmp.Or(d.cluster.String(), d.name); !slices.Contains(m.unknownClusters, name) {
		m.unknownClusters = append(m.unknownClusters, name)
	}
	result := resultOf(&m.unmatched, "", d.source)
	result.Unknown = append(result.Unknown, diffing.Reason{Path: diffing.Path(d.name), Reason: reasonUntied})
}

// resultOf returns a source's result among the drifts of one cluster, adding it if need be.
func resultOf(drifts *[]Drift, cluster, source string) *diffing.Result {
	i := slices.IndexFunc(*drifts, func(d Drift) bool { return d.Source == source })
	if i < 0 {
		i = len(*drifts)
		*drifts = append(*drifts, Drift{Resource: cluster, Source: source})
	}
	return &(*drifts)[i].Result
}
