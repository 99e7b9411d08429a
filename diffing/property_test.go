package diffing_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"aksdrift/diffing"
)

const seeds = 300

type object = map[string]any

// randomBalancer has a few of each list, with settings that no rule names beside those that one does.
func randomBalancer(r *rand.Rand) object {
	var probes, rules []any
	for i := range 1 + r.IntN(5) {
		name := fmt.Sprintf("a%d-TCP-%d", r.IntN(1000), i)
		probes = append(probes, object{"name": name, "id": balancerID + "/probes/" + name, "properties": object{
			"port": float64(r.IntN(65536)), "requestPath": "/healthz", "noHealthyBackendsBehavior": []string{"AllProbedDown", "AllProbedUp"}[r.IntN(2)],
		}})
		rules = append(rules, object{"name": name, "properties": object{
			"frontendPort": float64(i), "probe": object{"id": balancerID + "/probes/" + name}, "enableConnectionTracking": r.IntN(2) == 0,
			"novel": object{"depth": object{"level": float64(r.IntN(9))}, "flags": []any{"x", "y", "z"}},
		}})
	}
	return object{"id": balancerID, "tags": object{"owner": "web", "provisioningState": "mine"}, "properties": object{"probes": probes, "loadBalancingRules": rules}}
}

// rewrite returns a copy of a tree in which each leaf has been through edit, and those that it makes nil are gone.
func rewrite(value any, name string, edit func(name string, leaf any) any, reorder func([]any)) any {
	switch value := value.(type) {
	case object:
		out := object{}
		for _, member := range slices.Sorted(maps.Keys(value)) {
			if edited := rewrite(value[member], member, edit, reorder); edited != nil {
				out[member] = edited
			}
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i := range value {
			out[i] = rewrite(value[i], name, edit, reorder)
		}
		reorder(out)
		return out
	}
	return edit(name, value)
}

func compareTrees(t *testing.T, before, after any, beforeVersion, afterVersion string) diffing.Result {
	t.Helper()
	a, _ := json.Marshal(before)
	b, _ := json.Marshal(after)
	result, err := compare(string(a), string(b), beforeVersion, afterVersion)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// viewOf shows a state as an API version does, in any order and any letter case of IDs.
func viewOf(r *rand.Rand, state any) (view any, statedVersion string) {
	firstShown := map[string]string{"noHealthyBackendsBehavior": "2024-01-01", "enableConnectionTracking": "2024-07-01"}
	version := []string{"2022-09-01", "2024-01-01", "2025-03-01"}[r.IntN(3)]
	return rewrite(state, "", func(name string, leaf any) any {
		if name == "id" && r.IntN(2) == 0 {
			return strings.ToUpper(leaf.(string))
		} else if version < firstShown[name] {
			return nil
		}
		return leaf
	}, func(list []any) { r.Shuffle(len(list), func(i, k int) { list[i], list[k] = list[k], list[i] }) }), []string{version, ""}[r.IntN(2)]
}

func TestAStateEqualsItselfInAnyView(t *testing.T) {
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 0))
		state := randomBalancer(r)
		before, beforeVersion := viewOf(r, state)
		after, afterVersion := viewOf(r, state)
		result := compareTrees(t, before, after, beforeVersion, afterVersion)
		if len(result.Changes) > 0 {
			t.Fatalf("seed %d: %v", seed, summary(result))
		}
		if explained := len(result.Suppressed)+len(result.Unknown) > 0; explained == cmp.Equal(before, after) {
			t.Fatalf("seed %d: the reasons are %v, and the differences:\n%s", seed, summary(result), cmp.Diff(before, after))
		}
	}
}

func TestEveryEditIsReported(t *testing.T) {
	edited := 0
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 0))
		state, chosen, seen := randomBalancer(r), r.IntN(25), 0
		var mark string
		after := rewrite(state, "", func(name string, leaf any) any {
			if seen++; seen-1 != chosen || leaf == balancerID || name == "enableConnectionTracking" || name == "noHealthyBackendsBehavior" {
				return leaf
			}
			mark = "edited"
			return fmt.Sprint(leaf, mark)
		}, func([]any) {})
		beforeView, beforeVersion := viewOf(r, state)
		afterView, afterVersion := viewOf(r, after)
		changes := compareTrees(t, beforeView, afterView, beforeVersion, afterVersion).Changes
		if cmp.Equal(any(state), after) != (len(changes) == 0) {
			t.Fatalf("seed %d: the changes are %v, and the edit:\n%s", seed, changes, cmp.Diff(any(state), after))
		}
		if mark != "" && !slices.ContainsFunc(changes, func(c diffing.Change) bool { return strings.Contains(strings.ToLower(c.After.String()), mark) }) {
			t.Fatalf("seed %d: no change has the new value: %v", seed, changes)
		}
		edited += len(mark) / len("edited")
	}
	if edited < seeds/3 {
		t.Errorf("only %d of %d states were edited", edited, seeds)
	}
}
