package judge_test

import (
	"strings"
	"testing"
	"time"

	"aksdrift/model"
)

const (
	spotCount = "properties.agentPoolProfiles[1].count"
	progress  = "properties.provisioningState"
)

// between gives the last change record the snapshot IDs that it lies between.
func between(l *log, previous, next string) {
	last := &l.Records[len(l.Records)-1]
	last.PreviousSnapshot, last.NewSnapshot = previous, next
}

// answered makes Azure end the last write at once, with an HTTP status.
func answered(l *log, status model.Status, code int) {
	correlation := l.Events[len(l.Events)-1].Correlation
	for l.Events[len(l.Events)-2].Correlation == correlation && l.Events[len(l.Events)-2].Status != model.Started {
		l.Events = l.Events[:len(l.Events)-1]
	}
	end := &l.Events[len(l.Events)-1]
	end.Status, end.Code = status, code
}

func TestANoOpNeedsEvidence(t *testing.T) {
	amidScaling := func(l *log, nextBeginsAt string) {
		read(l, 0, shop{Nodes: 1})
		l.Record(hour, cluster, "", spotCount, "1", "2")
		between(l, "a", "b")
		l.Write(2*hour, write{Resource: cluster})
		l.Record(4*hour, cluster, "", spotCount, "2", "3")
		between(l, nextBeginsAt, "d")
	}
	tell(t, []story{
		{"records on both sides that join", "", func(l *log) { amidScaling(l, "b") }, []string{
			"observed shop baseline", "observed shop changed count=1>2", "write shop no-op", "observed shop changed count=2>3",
		}},
		{"records on both sides with one missing between", "", func(l *log) { amidScaling(l, "c") }, []string{
			"observed shop baseline", "observed shop changed count=1>2", "write shop unknown:record-missing",
			"observed shop changed count=2>3",
		}},
		{"a write's first record is lost, and the autoscaler's comes in its place", "", func(l *log) {
			read(l, 0, shop{Nodes: 1})
			l.Record(hour, cluster, "", spotCount, "1", "2")
			between(l, "a", "b")
			id := l.Write(2*hour, write{Resource: cluster, Lasts: 5 * minute})
			l.Record(2*hour+2*minute, cluster, "", spotCount, "2", "3")
			between(l, "c", "d")
			l.Record(2*hour+5*minute, cluster, id, progress, "Updating", "Succeeded")
			between(l, "d", "e")
		}, []string{
			"observed shop baseline", "observed shop changed count=1>2", "write shop unknown:record-missing",
			"observed shop changed count=2>3",
		}},
		{"a record with no owner tells of what the write could have done", "", func(l *log) {
			read(l, 0, shop{})
			l.Write(hour, write{Resource: spot})
			l.Record(hour+8*minute, cluster, "", spotLabel, "", "red")
		}, []string{"observed shop baseline", "write spot unknown:nearby-change", "observed shop changed team=->red ?1"}},
		{"a state worked out from a later read", "", func(l *log) {
			l.Record(0, cluster, "", spotCount, "1", "2")
			l.Write(hour, write{Resource: cluster})
			read(l, 3*hour, shop{Nodes: 2})
		}, []string{"observed shop changed count=1>2", "write shop unknown:no-body", "observed shop baseline"}},
		{"a request that sets a secret", "", func(l *log) {
			read(l, 0, shop{})
			w := respond(cluster, shop{})
			w.Request = `{"properties":{"servicePrincipalProfile":{"clientId":"msi","secret":"hunter2"}}}`
			l.Write(hour, w)
			read(l, hour+5*minute, shop{})
		}, []string{"observed shop baseline", "write shop unknown:unseen"}},
	})
}

func TestWritesThatDidNothing(t *testing.T) {
	tell(t, []story{
		{"a delete that is answered 204", "", func(l *log) {
			read(l, 0, shop{})
			l.Write(hour, write{Resource: cluster + "/agentPools/old", Verb: "delete"})
			answered(l, model.Succeeded, 204)
		}, []string{"observed shop baseline", "write old no-op"}},
		{"a write that Azure refused at once is no candidate", "", func(l *log) {
			read(l, 0, shop{})
			l.Write(hour, write{Resource: spot})
			answered(l, model.Refused, 409)
			l.Write(2*hour, write{Resource: spot})
			read(l, 3*hour, shop{SpotLabel: "red"})
		}, []string{"observed shop baseline", "write spot failed", "write spot changed team=->red"}},
	})
}

func TestRecordsThatCouldMislead(t *testing.T) {
	tell(t, []story{
		{"writes on one pool overlap under one correlation ID", "", func(l *log) {
			read(l, 0, shop{})
			l.Write(hour, write{Resource: spot, Correlation: "deployment"})
			l.Write(hour+2*minute, write{Resource: spot, Correlation: "deployment"})
			l.Record(hour+3*minute, cluster, "deployment", spotLabel, "", "red")
		}, []string{
			"observed shop baseline", "write spot unknown:several-writes", "write spot unknown:several-writes",
			"observed shop changed team=->red ?1 ?2",
		}},
		{"with reads of pools alone, a record and the next read tell of one change", "", func(l *log) {
			l.Read(0, spot, version, shop{}.JSON(spot))
			l.Record(hour, cluster, "", spotLabel, "", "red")
			l.Read(2*hour, spot, version, shop{SpotLabel: "red"}.JSON(spot))
		}, []string{"observed spot baseline", "observed shop changed team=->red"}},
		{"a record that lags behind a write which answered with a third value", "", func(l *log) {
			read(l, 0, shop{SpotLabel: "red"})
			l.Write(hour, respond(spot, shop{SpotLabel: "blue"}))
			l.Record(hour+30*time.Second, cluster, "", spotLabel, "red", "green")
		}, []string{"observed shop baseline", "observed shop changed team=red>green", "write spot changed team=green>blue"}},
	})
}

func TestAnUnrecordedDeleteLeavesEarlierIndexesUnnamed(t *testing.T) {
	var l log
	l.Record(0, cluster, "", spotLabel, "red", "blue")
	l.Write(hour, write{Resource: cluster + "/agentPools/old", Verb: "delete"})
	read(&l, day, shop{SpotLabel: "blue"})
	if got := string(judged(t, l.History(cluster), 0).Entries[0].Changes[0].Path); !strings.Contains(got, "[1]") {
		t.Errorf("the change is at %s, though the deleted pool may have been the second", got)
	}
}
