package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"aksdrift/model"
)

const (
	subscription = "/subscriptions/00000000-0000-4000-8000-000000000001"
	clusterID    = subscription + "/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/shop"
	balancerID   = subscription + "/resourceGroups/nodes/providers/Microsoft.Network/loadBalancers/kubernetes"

	provisioningState = "provisioningState"
	longestWrite      = 6 * time.Minute
)

var (
	start = model.TimeOf(time.Date(2026, 3, 16, 0, 0, 0, 0, time.UTC))

	people        = []model.Caller{{ID: "ann@example.com", Type: "user"}, {ID: "bob@example.com", Type: "user"}}
	pipeline      = model.Caller{ID: "pipeline", Type: "app"}
	cloudProvider = model.Caller{ID: "cloud-provider", Type: "app", Identity: clusterID}
)

// dice give the same throws for the same seed.
type dice struct{ *rand.Rand }

func newDice(seed, purpose uint64) dice { return dice{rand.New(rand.NewPCG(seed, purpose))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// item is a node pool or a probe. Its settings are keyed by their paths within its properties.
type item struct {
	name     string
	settings map[string]string
}

// state is all that is true of a resource from some time until its next state.
type state struct {
	since model.Time
	// by is the write that led to it, and nil for the first state and for the autoscaler's.
	by *write
	// seed decides what becomes of its change record.
	seed uint64
	// settings are keyed by their paths.
	settings map[string]string
	items    []item
	// A user sees the values of list items by name, and Resource Graph by position.
	byName, byPosition map[string]string
}

func (s state) indexOf(name string) int {
	return slices.IndexFunc(s.items, func(i item) bool { return i.name == name })
}

// flattened returns a state with byName and byPosition filled in.
func (r *resource) flattened(s state) state {
	s.byName, s.byPosition = maps.Clone(s.settings), maps.Clone(s.settings)
	for position, i := range s.items {
		set := func(path, value string) {
			s.byName[r.list+"["+i.name+"]."+path] = value
			s.byPosition[r.list+"["+strconv.Itoa(position)+"]."+path] = value
		}
		set("name", i.name)
		for path, value := range i.settings {
			set(r.itemPrefix+path, value)
		}
	}
	return s
}

// differing returns, in order, the paths at which two flattened states differ.
func differing(a, b map[string]string) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool { return a[path] == b[path] })
}

// resource is the cluster or the load balancer, with every state that it has had.
type resource struct {
	id, apiVersion string
	// list is the path of its items, and itemPrefix what stands before an item's settings.
	list, itemPrefix string
	states           []state
	running          *write
}

func (r *resource) now() state { return r.states[len(r.states)-1] }

func (r *resource) at(t model.Time) state { return r.between(t, t)[0] }

// between returns the states that the resource had at any time from one time to another.
func (r *resource) between(from, to model.Time) []state {
	var states []state
	for i, s := range r.states {
		if s.since <= to && (i == len(r.states)-1 || r.states[i+1].since > from) {
			states = append(states, s)
		}
	}
	return states
}

// change adds a state: a copy of the last, as edit leaves it.
func (r *resource) change(at model.Time, by *write, seed uint64, edit func(*state)) {
	next := state{since: at, by: by, seed: seed, settings: maps.Clone(r.now().settings)}
	for _, i := range r.now().items {
		next.items = append(next.items, item{i.name, maps.Clone(i.settings)})
	}
	edit(&next)
	r.states = append(r.states, r.flattened(next))
}

// write is the truth about one request.
type write struct {
	correlation, what string
	seed              uint64
	by                model.Caller
	resource          *resource
	// pool is the node pool that it addressed, if any.
	pool       string
	deletes    bool
	start, end model.Time
	// verdict is what it really did, and so never unknown.
	verdict model.Verdict
	// answer is the state in which Azure took it up.
	answer state
}

func (w *write) changed() bool { return w.verdict != model.NoOp && w.verdict != model.Failed }

func (w *write) setProvisioningState(s *state, value string) {
	if w.pool == "" {
		s.settings["properties."+provisioningState] = value
	} else {
		s.items[s.indexOf(w.pool)].settings[provisioningState] = value
	}
}

// world is all that has really happened.
type world struct {
	cluster, balancer *resource
	writes            []*write
}

func newPool(name string) item {
	return item{name, map[string]string{
		provisioningState: "Succeeded", "count": "3", "enableAutoScaling": "true", "nodeLabels.team": name + "-team",
	}}
}

func newWorld() *world {
	cluster := &resource{id: clusterID, apiVersion: "2024-09-01", list: "properties.agentPoolProfiles"}
	cluster.states = []state{cluster.flattened(state{
		since: start, items: []item{newPool("system"), newPool("apps"), newPool("spot")},
		settings: map[string]string{
			"properties." + provisioningState: "Succeeded", "properties.nodeResourceGroup": "nodes", "tags.owner": "red",
		},
	})}
	balancer := &resource{id: balancerID, apiVersion: "2024-05-01", list: "properties.probes", itemPrefix: "properties."}
	balancer.states = []state{balancer.flattened(state{
		since: start, items: []item{{"web", map[string]string{"port": "30000"}}, {"api", map[string]string{"port": "30001"}}},
		settings: map[string]string{"properties." + provisioningState: "Succeeded"},
	})}
	return &world{cluster: cluster, balancer: balancer}
}

func (w *world) resources() []*resource { return []*resource{w.cluster, w.balancer} }

// finishWrites ends the writes that are over by a time.
func (w *world) finishWrites(at model.Time) {
	for _, r := range w.resources() {
		if done := r.running; done != nil && done.end <= at {
			r.running = nil
			r.change(done.end, done, done.seed+1, func(s *state) {
				done.setProvisioningState(s, "Succeeded")
				if done.verdict == model.Deleted {
					s.items = slices.DeleteFunc(s.items, func(i item) bool { return i.name == done.pool })
				}
			})
		}
	}
}

// send makes a request. Azure refuses it while another runs on the resource, and now and then by policy.
func (w *world) send(now moment, request write, edit func(*state)) {
	r := request.resource
	request.correlation, request.seed, request.start = fmt.Sprint("write-", now.number), now.Uint64(), now.at
	request.deletes = request.verdict == model.Deleted
	w.writes = append(w.writes, &request)
	if now.oneIn(12) || r.running != nil {
		request.verdict, request.end = model.Failed, now.at.Add(2*time.Second)
		return
	}
	request.end = now.at.Add(pick(now.dice, 5*time.Second, time.Minute, longestWrite))
	r.change(now.at, &request, request.seed, func(s *state) {
		edit(s)
		if request.verdict == model.Changed && maps.Equal(r.flattened(*s).byName, r.now().byName) {
			request.verdict = model.NoOp
		}
		working := map[model.Verdict]string{model.Created: "Creating", model.Deleted: "Deleting"}
		request.setProvisioningState(s, cmp.Or(working[request.verdict], "Updating"))
	})
	r.running, request.answer = &request, r.now()
}

// moment is the time of an action, with its number in the plan and dice of its own.
type moment struct {
	dice
	at     model.Time
	number int
}

type action func(*world, moment)

// actions are what can happen. One that is listed twice happens twice as often.
var actions = []action{
	(*world).tagCluster, (*world).labelPool, (*world).labelPool, (*world).addPool, (*world).deletePool, (*world).moveProbe,
	(*world).rewrite, (*world).rewrite, (*world).rewrite, (*world).autoscale,
}

func (w *world) anyPool(now moment) string { return pick(now.dice, w.cluster.now().items...).name }

// colour often returns a value that was used before, so that changes get undone.
func colour(now moment) string {
	return pick(now.dice, "red", "blue", fmt.Sprint("colour-", now.number))
}

func (w *world) tagCluster(now moment) {
	owner := colour(now)
	request := write{what: "tags the cluster " + owner, by: pick(now.dice, people...), resource: w.cluster, verdict: model.Changed}
	w.send(now, request, func(s *state) { s.settings["tags.owner"] = owner })
}

func (w *world) labelPool(now moment) {
	pool, team := w.anyPool(now), colour(now)
	w.send(now, write{
		what: "labels pool " + pool + " " + team, by: pick(now.dice, people...),
		resource: w.cluster, pool: pool, verdict: model.Changed,
	}, func(s *state) { s.items[s.indexOf(pool)].settings["nodeLabels.team"] = team })
}

func (w *world) addPool(now moment) {
	pool := fmt.Sprint("pool", now.number)
	request := write{what: "adds " + pool, by: pick(now.dice, people...), resource: w.cluster, pool: pool, verdict: model.Created}
	w.send(now, request, func(s *state) { s.items = append(s.items, newPool(pool)) })
}

// deletePool leaves the pool in the list until the write ends.
func (w *world) deletePool(now moment) {
	if pool := w.anyPool(now); pool != "system" {
		w.send(now, write{
			what: "deletes pool " + pool, by: pick(now.dice, people...), resource: w.cluster, pool: pool, verdict: model.Deleted,
		}, func(*state) {})
	}
}

func (w *world) moveProbe(now moment) {
	probe, port := pick(now.dice, "web", "api"), strconv.Itoa(30000+now.IntN(4))
	w.send(now, write{
		what: "sets the port of probe " + probe + " to " + port, by: pick(now.dice, cloudProvider, people[0]),
		resource: w.balancer, verdict: model.Changed,
	}, func(s *state) { s.items[s.indexOf(probe)].settings["port"] = port })
}

func (w *world) rewrite(now moment) {
	pool := w.anyPool(now)
	request := pick(now.dice,
		write{what: "rewrites the cluster", by: pipeline, resource: w.cluster},
		write{what: "rewrites pool " + pool, by: pipeline, resource: w.cluster, pool: pool},
		write{what: "rewrites the load balancer", by: cloudProvider, resource: w.balancer})
	request.verdict = model.NoOp
	w.send(now, request, func(*state) {})
}

// autoscale leaves no row on the cluster, since the autoscaler writes to the scale set.
func (w *world) autoscale(now moment) {
	pool := w.anyPool(now)
	if running := w.cluster.running; running != nil && running.deletes && running.pool == pool {
		return
	}
	w.cluster.change(now.at, nil, now.Uint64(), func(s *state) {
		settings := s.items[s.indexOf(pool)].settings
		others := slices.DeleteFunc([]string{"2", "3", "4", "5"}, func(count string) bool { return count == settings["count"] })
		settings["count"] = pick(now.dice, others...)
	})
}
