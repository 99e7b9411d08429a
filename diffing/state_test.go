package diffing_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"aksdrift/diffing"
)

func parse(t testing.TB, id, body string, view diffing.View) *diffing.State {
	t.Helper()
	state, err := diffing.Parse(id, []byte(body), view)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func expect(t *testing.T, got diffing.Result, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, summary(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMaskedValueSurfacesLaterAlsoAfterSaving(t *testing.T) {
	for before, want := range map[string]string{`"tags":{"a":"1"}`: `~ tags.a "1">"2"`, `"kind":"Base"`: `~ tags.a >"2"`} {
		state := parse(t, clusterID, cluster("", before), diffing.View{Time: 1, APIVersion: "2025-05-01"})
		state, _ = state.Fold(parse(t, clusterID, cluster("", `"tags":"******"`), diffing.View{Time: 2, APIVersion: "2025-05-01"}))
		saved, err := json.Marshal(state)
		if err != nil {
			t.Fatal(err)
		}
		loaded := new(diffing.State)
		if err := json.Unmarshal(saved, loaded); err != nil {
			t.Fatal(err)
		}
		_, result := loaded.Fold(parse(t, clusterID, cluster("", `"tags":{"a":"2"}`), diffing.View{Time: 3, APIVersion: "2025-05-01"}))
		expect(t, result, want)
		if len(result.Changes) == 1 && result.Changes[0].LastSeen != 1 {
			t.Errorf("the old value was last seen at %d, want 1", result.Changes[0].LastSeen)
		}
	}
}

const twoPools = `"agentPoolProfiles":[{"name":"a","count":1,"nodeTaints":["x=1:NoSchedule","y=2:NoSchedule"]},` +
	`{"name":"spot","count":2,"enableFIPS":false}]`

func TestAChildIsItsItemInTheParent(t *testing.T) {
	state := parse(t, clusterID, cluster(twoPools, `"tags":{"a":"1"}`), diffing.View{Time: 1})
	state, result := state.Fold(parse(t, poolID, pool(`"count":3,"enableFIPS":false`), diffing.View{Time: 2}))
	expect(t, result, "~ agentPoolProfiles[spot].count 2>3")
	// The view of one pool must not have moved it, since records go by position.
	_, result = state.Apply(clusterID, edits("properties.agentPoolProfiles[0].count", "1", "5"), 3)
	expect(t, result, "~ agentPoolProfiles[a].count 1>5")
}

// edits takes triples of path, previous and new value, where "" is null.
func edits(triples ...string) []diffing.Edit {
	var all []diffing.Edit
	for triple := range slices.Chunk(triples, 3) {
		edit := diffing.Edit{Path: triple[0]}
		if triple[1] != "" {
			edit.Previous = &triple[1]
		}
		if triple[2] != "" {
			edit.New = &triple[2]
		}
		all = append(all, edit)
	}
	return diffing.CleanEdits(clusterID, all)
}

func TestApply(t *testing.T) {
	const pools = "properties.agentPoolProfiles"
	for why, c := range map[string]struct {
		edits []diffing.Edit
		want  []string
	}{
		"text gets its type": {edits(pools+`["spot"].enableFIPS`, "False", "True"),
			[]string{"~ agentPoolProfiles[spot].enableFIPS false>true"}},
		"a label stays text": {edits(pools+"[1].nodeLabels.example.com/size", "", "10"),
			[]string{`~ agentPoolProfiles[spot].nodeLabels[example.com/size] >"10"`}},
		"a known value adds nothing": {edits(pools+"[1].count", "9", "2"), nil},
		"a shifted list loses one item": {edits(pools+"[0].nodeTaints[0]", "x=1:NoSchedule",
			"y=2:NoSchedule", pools+"[0].nodeTaints[1]", "y=2:NoSchedule", ""),
			[]string{`~ agentPoolProfiles[a].nodeTaints[x=1:NoSchedule] "x=1:NoSchedule">`}},
		"a swap is no change": {edits(pools+"[0].nodeTaints[0]", "x=1:NoSchedule",
			"y=2:NoSchedule", pools+"[0].nodeTaints[1]", "y=2:NoSchedule", "x=1:NoSchedule"),
			[]string{"= agentPoolProfiles[a].nodeTaints order"}},
		"an item that loses its name is gone": {edits(pools+"[1].name", "spot", "", pools+"[1].count", "2", ""),
			[]string{`~ agentPoolProfiles[spot] {"name":"spot","count":2,"enableFIPS":false}>`}},
		"a new item is one change": {edits(pools+"[2].name", "", "b", pools+"[2].count", "", "4"),
			[]string{`~ agentPoolProfiles[b] >{"count":4,"name":"b"}`}},
		"a cut value is unknown": {[]diffing.Edit{{Path: pools + "[1].count", New: new("1"), Truncated: true}},
			[]string{"? agentPoolProfiles[spot].count truncated"}},
		"a secret that moved is a change with hidden values": {edits("properties.servicePrincipalProfile.secret", "old", "new"),
			[]string{`~ servicePrincipalProfile.secret "******">"******"`}},
	} {
		t.Run(why, func(t *testing.T) {
			_, result := parse(t, clusterID, cluster(twoPools), diffing.View{APIVersion: "2024-09-01"}).Apply(clusterID, c.edits, 1)
			expect(t, result, c.want...)
		})
	}
}

func TestApplyWithNoDocument(t *testing.T) {
	const pools, taints = "properties.agentPoolProfiles", `properties.agentPoolProfiles["a"].nodeTaints`
	for why, c := range map[string]struct {
		edits []diffing.Edit
		want  []string
	}{
		"a later value goes": {edits(taints+"[1]", "y", ""), []string{`~ agentPoolProfiles[a].nodeTaints[y] "y">`}},
		"a later value is replaced": {edits(taints+"[2]", "y", "z"),
			[]string{`~ agentPoolProfiles[a].nodeTaints[y] "y">`, `~ agentPoolProfiles[a].nodeTaints[z] >"z"`}},
		"values shift": {edits(taints+"[1]", "x", "y", taints+"[2]", "y", ""), []string{`~ agentPoolProfiles[a].nodeTaints[x] "x">`}},
		"items swap": {edits(pools+"[0].name", "a", "b", pools+"[0].vmSize",
			"x", "y", pools+"[1].name", "b", "a", pools+"[1].vmSize", "y", "x"),
			[]string{"= agentPoolProfiles order"}},
		"a new item is one change": {edits(pools+"[2].name", "", "b", pools+"[2].vmSize", "", "x"),
			[]string{`~ agentPoolProfiles[b] >{"name":"b","vmSize":"x"}`}},
		"a shifted item loses nothing": {edits(pools+"[0].name", "a", "b", pools+"[1].name", "b", "", pools+"[1].vmSize", "x", ""),
			[]string{"? agentPoolProfiles[b].vmSize order", `~ agentPoolProfiles[a] {"name":"a"}>`}},
		"a reference goes": {edits("properties.novel[3].id", "x", ""), []string{`~ novel[x] {"id":"x"}>`}},
	} {
		t.Run(why, func(t *testing.T) {
			_, result := (*diffing.State)(nil).Apply(clusterID, c.edits, 1)
			expect(t, result, c.want...)
		})
	}
}

func TestNet(t *testing.T) {
	states := []string{`{"name":"a","count":1}`, `{"name":"a","count":2},{"name":"b","count":1}`,
		`{"name":"a","count":1},{"name":"b","count":7}`}
	var state *diffing.State
	var steps []diffing.Change
	for i, pools := range states {
		var result diffing.Result
		state, result = state.Fold(parse(t, clusterID, cluster(`"agentPoolProfiles":[`+pools+`]`), diffing.View{Time: int64(i)}))
		steps = append(steps, result.Changes...)
	}
	net, undone := diffing.Net(clusterID, steps)
	expect(t, diffing.Result{Changes: net}, `~ agentPoolProfiles[b] >{"name":"b","count":7}`)
	if want := []diffing.Path{"properties.agentPoolProfiles[a].count"}; !slices.Equal(undone, want) {
		t.Errorf("undone: got %v, want %v", undone, want)
	}
}

func TestCleaner(t *testing.T) {
	guid := func(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }
	body := func(etag, tag int) []byte {
		return []byte(cluster(`"servicePrincipalProfile":{"Secret":"hunter2"},`+
			`"httpProxyConfig":{"httpProxy":"http://me:hunter2@proxy"},"novelPassword":"hunter2"`,
			`"etag":"W/\"`+guid(etag)+`\""`, `"tags":{"etag":"`+guid(tag)+`","password":"a tag"}`))
	}
	var cleaner diffing.Cleaner
	first := cleaner.Clean(clusterID, body(1, 1))
	if text := string(first.Data); strings.Contains(text, "hunter2") || !strings.Contains(text, `"password":"a tag"`) {
		t.Errorf("secrets must go and tags stay: %s", text)
	}
	quoted, _ := json.Marshal(string(body(2, 1)))
	if cleaner.CleanQuoted(clusterID, quoted).Key != first.Key {
		t.Error("a fresh etag made another body")
	}
	if cleaner.Clean(clusterID, body(1, 2)).Key == first.Key {
		t.Error("a tag named etag changed, and the body did not")
	}
	if cut := cleaner.Clean(clusterID, body(1, 1)[:300]); cut.Fault != diffing.Truncated || cut.Data != nil || cut.Size != 300 {
		t.Errorf("of a cut body only the length and the reason may stay: %+v", *cut)
	}
}

// The memo must never give another body than parsing does, and what it gives must be clean already.
func FuzzCleaner(f *testing.F) {
	f.Add([]byte(cluster(twoPools, `"etag":"00000000-0000-4000-8000-000000000001"`,
		`"tags":{"eTag":"W/\"00000000-0000-4000-8000-000000000002\""}`)), byte('1'), byte('3'))
	f.Fuzz(func(t *testing.T, text []byte, from, to byte) {
		var used, fresh diffing.Cleaner
		used.Clean(clusterID, text)
		other := bytes.ReplaceAll(text, []byte{from}, []byte{to})
		got, want := used.Clean(clusterID, other), fresh.Clean(clusterID, other)
		if (got == nil) != (want == nil) || got != nil && got.Key != want.Key {
			t.Fatalf("the memo gives %s, and parsing %s", got.Data, want.Data)
		}
		if got != nil && got.Fault == "" && !json.Valid(got.Data) {
			t.Fatalf("the clean body is no JSON: %s", got.Data)
		}
	})
}

// Any two documents fold, and folding the second again then finds no change.
func FuzzFold(f *testing.F) {
	f.Add(cluster(twoPools),
		cluster(`"agentPoolProfiles":[{"name":"SPOT","nodeLabels":{"a.b":""}},{},"******",null],"autoScalerProfile":[]`))
	f.Fuzz(func(t *testing.T, before, after string) {
		a, errA := diffing.Parse(clusterID, []byte(before), diffing.View{Time: 1})
		b, errB := diffing.Parse(clusterID, []byte(after), diffing.View{Time: 2})
		if errA != nil || errB != nil {
			return
		}
		state, result := a.Fold(b)
		diffing.Net(clusterID, result.Changes)
		if _, again := state.Fold(b); len(again.Changes) > 0 {
			t.Fatalf("the same view changed something again: %v", summary(again))
		}
	})
}

// Any record applies, to a state or to none, and leaves one that can be saved.
func FuzzApply(f *testing.F) {
	f.Add(`properties.agentPoolProfiles[1].nodeTaints[0]`, "", "x", `properties.agentPoolProfiles["a"].nodeLabels.a.b`)
	f.Fuzz(func(t *testing.T, path, previous, next, second string) {
		for _, state := range []*diffing.State{nil, parse(t, clusterID, cluster(twoPools), diffing.View{})} {
			state, result := state.Apply(clusterID, edits(path, previous, next, second, next, previous), 1)
			diffing.Net(clusterID, result.Changes)
			saved, err := json.Marshal(state)
			if err == nil {
				err = json.Unmarshal(saved, new(diffing.State))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzPath(f *testing.F) {
	f.Add("kubernetes.azure.com/x", `a]\b`)
	f.Fuzz(func(t *testing.T, member, key string) {
		path := diffing.Path("properties").Member(member).Item(key).Member(member)
		if got := path.Steps(); !slices.Equal(got, []string{"properties", member, key, member}) {
			t.Fatalf("%s has the steps %q", path, got)
		}
	})
}
