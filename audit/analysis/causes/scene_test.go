package causes_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aksdrift/audit/analysis/causes"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/model"
)

// All of this is synthetic.
const (
	cluster   = "/subscriptions/s/resourcegroups/g/providers/microsoft.containerservice/managedclusters/shop"
	nodeGroup = "/subscriptions/s/resourcegroups/mc/providers/"
	balancer  = nodeGroup + "microsoft.network/loadbalancers/kubernetes"
	nsg       = nodeGroup + "microsoft.network/networksecuritygroups/nodes"
	spot      = nodeGroup + "microsoft.compute/virtualmachinescalesets/aks-spot-1-vmss"
	node      = nodeGroup + "microsoft.compute/virtualmachines/aks-general-abcde"

	uid      = "0123abcd-0000-4000-8000-000000000001"
	key      = "a0123abcd00004000800000000000000"
	probe    = "properties.probes[" + key + "-TCP-443]"
	rule     = "properties.loadBalancingRules[" + key + "-TCP-443]"
	protocol = "spec.ports[TCP-443].appProtocol"
)

var (
	identity = model.Actor{ID: "identity", Kind: model.ActorCluster}
	person   = model.Actor{ID: "sam@example.com", Name: "sam@example.com", Kind: model.ActorUser}
)

// scene builds a history in which each step is a second after the last.
type scene struct {
	timeline.Input
	now    model.Time
	fields map[string]string
}

func newScene() *scene {
	return &scene{
		Input: timeline.Input{Cluster: cluster}, now: model.TimeOf(time.Date(2026, 3, 16, 9, 0, 0, 5e8, time.UTC)),
		fields: map[string]string{"spec.type": "LoadBalancer", "spec.ports[TCP-443].port": "443"},
	}
}

func (s *scene) wait(d time.Duration) *scene {
	s.now = s.now.Add(d)
	return s
}

func (s *scene) signal(signal model.Signal) *scene {
	signal.Time = s.wait(time.Second).now
	s.Signals = append(s.Signals, signal)
	return s
}

// service is a write on the Service shop/web, which sets fields given as name and value in turn.
func (s *scene) service(action model.SignalAction, user string, fields ...string) *scene {
	s.fields = maps.Clone(s.fields)
	for pair := range slices.Chunk(fields, 2) {
		s.fields[pair[0]] = pair[1]
	}
	return s.signal(model.Signal{
		Kind: model.CauseKubernetes, Action: action, Name: "shop/web", Caller: model.Caller{ID: user + "@example.com"},
		Service: &model.ServiceWrite{UID: uid, Fields: s.fields, Addresses: []string{"203.0.113.1"}},
	})
}

// known has the Service created long ago.
func known(fields ...string) *scene {
	return newScene().service(model.ServiceCreated, "creator", fields...).wait(30 * 24 * time.Hour)
}

func (s *scene) edit(user string, fields ...string) *scene {
	return s.service(model.ServiceUpdated, user, fields...)
}

// with alters the last write on the Service.
func (s *scene) with(alter func(*model.ServiceWrite)) *scene {
	alter(s.Signals[len(s.Signals)-1].Service)
	return s
}

func (s *scene) patching(fields ...string) *scene {
	return s.with(func(w *model.ServiceWrite) { w.Patch, w.Patched = true, fields })
}

func (s *scene) entry(e model.Entry) *scene {
	e.ID = fmt.Sprint("e", len(s.Judged))
	e.Time = s.wait(time.Second).now
	e.End = e.Time.Add(time.Minute)
	s.Judged = append(s.Judged, e)
	return s
}

// write changes a path from one JSON value to another.
func (s *scene) write(by model.Actor, resource string, path diffing.Path, from, to string) *scene {
	change := model.Change{Path: path}
	for text, value := range map[*string]*diffing.Value{&from: &change.Before, &to: &change.After} {
		if err := json.Unmarshal([]byte(*text), value); err != nil {
			panic(err)
		}
	}
	return s.entry(model.Entry{
		Kind: model.KindWrite, Resource: resource, Operation: "x/y/write", Verdict: model.Changed, Actor: by,
		Changes: []model.Change{change},
	})
}

func (s *scene) probeTurnsHTTP() *scene {
	return s.write(identity, balancer, probe+".properties.protocol", `"Tcp"`, `"Http"`)
}

// story is a history, and the causes of its last entry as "basis: summary", one on a line.
type story struct {
	scene *scene
	want  string
}

func check(t *testing.T, stories map[string]story) {
	t.Helper()
	for name, story := range stories {
		entries := story.scene.Judged
		var got []string
		for _, cause := range causes.Find(timeline.New(story.scene.Input)).Causes[entries[len(entries)-1].ID] {
			got = append(got, string(cause.Basis)+": "+strings.ReplaceAll(cause.Summary.String(), "@example.com", ""))
		}
		if difference := cmp.Diff(story.want, strings.Join(got, "\n")); difference != "" {
			t.Errorf("%s (-want +got)\n%s", name, difference)
		}
	}
}
