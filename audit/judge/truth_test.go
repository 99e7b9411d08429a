package judge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aksdrift/model"
	"aksdrift/test/scenario"
)

// simulation is a cluster whose pools come, go and get labels. It logs as Azure might, and remembers the truth.
// No label is used twice, so a label tells which write set it, and on which pool.
type simulation struct {
	log
	logsBodies bool
	now        time.Duration
	pools      []simulatedPool
	snapshot   int // Resource Graph's snapshot ID
	// changed tells by correlation ID whether a write changed anything. setBy and poolOf are keyed by label.
	changed       map[string]bool
	setBy, poolOf map[string]string
}

type simulatedPool struct{ name, label string }

// simulatedStep is something that happens, and what becomes of its change record.
type simulatedStep struct {
	Do     string
	Pool   int
	Wait   time.Duration
	Record string
	Lag    time.Duration
}

var simulatedSteps = rapid.Custom(func(t *rapid.T) simulatedStep {
	return simulatedStep{
		Do:     rapid.SampledFrom([]string{"label", "reconcile", "read", "delete", "create"}).Draw(t, "do"),
		Pool:   rapid.IntRange(0, 3).Draw(t, "pool"),
		Wait:   rapid.SampledFrom([]time.Duration{3 * hour, 2 * minute, 20 * minute, day}).Draw(t, "wait"),
		Record: rapid.SampledFrom([]string{"signed", "unsigned", "lost"}).Draw(t, "record"),
		Lag:    rapid.SampledFrom([]time.Duration{10 * time.Second, 100 * time.Second}).Draw(t, "lag"),
	}
})

func (p simulatedPool) properties() map[string]any {
	return map[string]any{"provisioningState": "Succeeded", "nodeLabels": map[string]string{"team": p.label}}
}

func encode(document map[string]any) string {
	text, _ := json.Marshal(document) // Maps of strings always encode.
	return string(text)
}

func (s *simulation) read() {
	var profiles []map[string]any
	for _, p := range s.pools {
		profile := p.properties()
		profile["name"] = p.name
		profiles = append(profiles, profile)
	}
	properties := map[string]any{"provisioningState": "Succeeded", "agentPoolProfiles": profiles}
	s.Read(s.now, cluster, version, encode(map[string]any{"id": cluster, "name": "shop", "properties": properties}))
}

// byPosition flattens the pools as Resource Graph compares them, so that deleting one shifts all that follow.
func byPosition(pools []simulatedPool) map[string]string {
	values := map[string]string{}
	for i, p := range pools {
		item := fmt.Sprintf("properties.agentPoolProfiles[%d].", i)
		values[item+"name"], values[item+"nodeLabels.team"], values[item+"provisioningState"] = p.name, p.label, "Succeeded"
	}
	return values
}

func (s *simulation) take(step simulatedStep) {
	s.now += step.Wait
	if step.Do == "read" {
		s.read()
		return
	}
	before, i := byPosition(s.pools), step.Pool%len(s.pools)
	number := fmt.Sprint(len(s.changed))
	w := write{Correlation: "write-" + number, APIVersion: version}
	pool := s.pools[i]
	switch {
	case step.Do == "label":
		pool.label = "label-" + number
		s.pools[i] = pool
	case step.Do == "create":
		pool, w.Code = simulatedPool{"pool" + number, "label-" + number}, 201
		s.pools = append(s.pools, pool)
	case step.Do == "delete" && len(s.pools) > 1:
		w.Verb = "delete"
		s.pools = slices.Delete(s.pools, i, i+1)
	}
	s.setBy["label-"+number], s.poolOf["label-"+number] = w.Correlation, pool.name
	w.Resource = cluster + "/agentPools/" + pool.name
	if s.logsBodies && w.Verb == "" {
		w.Response = encode(map[string]any{"id": w.Resource, "name": pool.name, "properties": pool.properties()})
	}
	s.Write(s.now, w)
	after := byPosition(s.pools)
	s.changed[w.Correlation] = !maps.Equal(before, after)
	if s.changed[w.Correlation] {
		s.record(step, w.Correlation, before, after)
	}
}

func (s *simulation) record(step simulatedStep, correlation string, before, after map[string]string) {
	s.snapshot++
	switch step.Record {
	case "lost":
		return
	case "unsigned":
		correlation = ""
	}
	paths := maps.Clone(before)
	maps.Copy(paths, after)
	var triples []string
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if before[path] != after[path] {
			triples = append(triples, path, before[path], after[path])
		}
	}
	s.Record(s.now+step.Lag, cluster, correlation, triples...)
	last := &s.Records[len(s.Records)-1]
	last.PreviousSnapshot, last.NewSnapshot = fmt.Sprint(s.snapshot-1), fmt.Sprint(s.snapshot)
}

// falsehoods returns what an entry says that is not so.
func (s *simulation) falsehoods(e model.Entry) []string {
	var found []string
	if e.Verdict == model.NoOp && s.changed[e.Correlation] {
		found = append(found, "it is no no-op")
	}
	for _, c := range e.Changes {
		if e.Kind == model.KindWrite && !c.Shared && !s.changed[e.Correlation] {
			found = append(found, "it changed nothing")
		}
		steps := c.Path.Steps()
		if !strings.HasSuffix(string(c.Path), ".team") {
			continue
		}
		for _, label := range []string{c.Before.Text(), c.After.Text()} {
			if named := strings.HasPrefix(steps[2], "pool"); named && label != "" && s.poolOf[label] != steps[2] {
				found = append(found, fmt.Sprintf("%s is of %s, not at %s", label, s.poolOf[label], c.Path))
			}
		}
		if label := c.After.Text(); e.Kind == model.KindWrite && !c.Shared && s.setBy[label] != e.Correlation {
			found = append(found, fmt.Sprintf("%s was set by %s", label, s.setBy[label]))
		}
	}
	return found
}

// Change records get lost, come without a correlation ID, and count pools by a position that a delete shifts.
func TestRecordsNeverMislead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &simulation{
			logsBodies: rapid.Bool().Draw(t, "bodies"),
			changed:    map[string]bool{}, setBy: map[string]string{}, poolOf: map[string]string{},
		}
		for _, name := range []string{"poola", "poolb", "poolc"} {
			s.pools = append(s.pools, simulatedPool{name, "first-" + name})
			s.poolOf["first-"+name] = name
		}
		readFirst := rapid.Bool().Draw(t, "read first")
		if readFirst {
			s.read()
		}
		for _, step := range rapid.SliceOfN(simulatedSteps, 1, 30).Draw(t, "steps") {
			s.take(step)
		}
		s.take(simulatedStep{Do: "read", Wait: 3 * hour})

		entries := judged(t, s.History(cluster), 0).Entries
		var told strings.Builder
		for _, e := range entries {
			if found := s.falsehoods(e); len(found) > 0 {
				t.Fatalf("%s at %v: %s", describe(e, entries), e.Time.Sub(scenario.Start), found)
			}
			for _, c := range e.Changes {
				told.WriteString(c.After.String())
			}
		}
		for _, p := range s.pools {
			if readFirst && s.setBy[p.label] != "" && !strings.Contains(told.String(), `"`+p.label+`"`) {
				t.Fatalf("nothing tells that %s got %s", p.name, p.label)
			}
		}
	})
}
