package collector

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// AKS lets all callers in a subscription and region list what lies under clusters, such as maintenance windows, 60
// times in a burst, and refills that in a minute. A collection takes half at most.
const (
	aksAllowance = 30
	aksRefill    = time.Minute
)

// takeTurns splits the clusters into those under which this run lists a type, and those that wait for a later run.
// The longest unread go first.
func (s *snapshotter) takeTurns(kind *arm.ResourceType) (due, waiting []listed) {
	clusters := s.survey.clusters.resources
	if !strings.HasPrefix(kind.Key(), arm.TypeCluster+"/") {
		return clusters, nil // another provider serves it
	}
	lastTurn := s.lastTurns(kind)
	for _, inRegion := range lists.GroupBy(clusters, func(c listed) string { return c.state().Get("location").Text() }) {
		allowance := len(inRegion)
		if allowance > aksAllowance {
			justRead := lists.Filter(inRegion, func(c listed) bool { return lastTurn[c.id()] > s.now.Add(-aksRefill) })
			allowance = max(0, aksAllowance-len(justRead))
		}
		slices.SortStableFunc(inRegion, func(a, b listed) int { return cmp.Compare(lastTurn[a.id()], lastTurn[b.id()]) })
		due, waiting = append(due, inRegion[:allowance]...), append(waiting, inRegion[allowance:]...)
	}
	if overdue := lists.Filter(waiting, func(c listed) bool { return lastTurn[c.id()] < s.now.Add(-day) }); len(overdue) > 0 {
		s.warn("no %s of %s has been read in the last day: AKS limits such requests for all callers together, so later runs read them",
			kind.Noun, clusterNames(lists.Map(overdue, listed.id)))
	}
	return due, waiting
}

// lastTurns returns when a type was last listed under each cluster that has had to take turns.
func (s *snapshotter) lastTurns(kind *arm.ResourceType) map[string]model.Time {
	last := map[string]model.Time{}
	for _, c := range s.coverageOf(model.FeedSnapshots, s.survey.scope()) {
		if c.Types == kind.Key() {
			last[c.Resource] = max(last[c.Resource], c.To)
		}
	}
	return last
}
