package causes_test

import (
	"fmt"
	"testing"
	"time"

	"aksdrift/audit/analysis/causes"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/model"
)

func TestServices(t *testing.T) {
	const (
		setHTTP = "dana set appProtocol: http for port 443 on Service shop/web"
		timeout = "azure-load-balancer-tcp-idle-timeout"
		ranges  = "spec.loadBalancerSourceRanges"
	)
	annotate := func(w *model.ServiceWrite) { w.Annotations = "other" }
	opening := func(address string) string {
		return `{"properties":{"destinationAddressPrefixes":["` + address + `"]}}`
	}
	check(t, map[string]story{
		"the field decides": {known().edit("dana", protocol, "http").probeTurnsHTTP(), "field: " + setHTTP},
		"a later edit of another field is no cause": {
			known().edit("dana", protocol, "http").edit("lee", timeout, "30").probeTurnsHTTP(), "field: " + setHTTP,
		},
		"nor is one of a field that appProtocol overrides": {
			known().edit("dana", protocol, "http").edit("lee", "azure-load-balancer-health-probe-protocol", "http").probeTurnsHTTP(),
			"field: " + setHTTP,
		},
		"nor one that asks for another value than Azure shows": {
			known().edit("dana", protocol, "http").edit("lee", protocol, "https").probeTurnsHTTP(), "field: " + setHTTP,
		},
		"a write that changed nothing":  {known(protocol, "http").edit("lee").probeTurnsHTTP(), ""},
		"an edit over an hour before":   {known().edit("dana", protocol, "http").wait(61 * time.Minute).probeTurnsHTTP(), ""},
		"an edit after the write began": {known().probeTurnsHTTP().edit("dana", protocol, "http"), ""},
		"a person's write in Azure": {
			known().edit("dana", protocol, "http").write(person, balancer, probe+".properties.protocol", `"Tcp"`, `"Http"`), "",
		},
		"an edit that Azure has carried out already": {
			known().edit("dana", protocol, "http").probeTurnsHTTP().
				write(person, balancer, probe+".properties.protocol", `"Http"`, `"Tcp"`).probeTurnsHTTP(), "",
		},
		"any annotation sets the cloud provider going": {
			known().edit("lee").with(annotate).probeTurnsHTTP(), "time: lee changed an annotation of Service shop/web",
		},
		"a late copy of an earlier write": {
			known().edit("dana", protocol, "http").with(version(2)).edit("lee", protocol, "").with(version(3)).
				wait(time.Hour).edit("dana", protocol, "http").with(version(2)).probeTurnsHTTP(), "",
		},
		"the log missed the real edit": {known().edit("lee", protocol, "http").patching().probeTurnsHTTP(), ""},
		"no earlier state, and a patch names the field": {
			newScene().edit("dana", protocol, "http").patching("spec.ports", "spec.ports.appProtocol").probeTurnsHTTP(),
			"field: " + setHTTP,
		},
		"no earlier state, and the whole object was sent": {
			newScene().edit("dana", protocol, "http").probeTurnsHTTP(),
			"time: dana wrote Service shop/web, whose earlier state the log does not have",
		},
		"no earlier state, and the object shows no change": {
			newScene().edit("dana", protocol, "http").with(func(w *model.ServiceWrite) { w.Unchanged = true }).probeTurnsHTTP(), "",
		},
		"local traffic replaces the probe": {
			known().edit("dana", "spec.externalTrafficPolicy", "Local").write(identity, balancer, probe, `{"name":"p"}`, "null"),
			"field: dana set externalTrafficPolicy: Local on Service shop/web",
		},
		"a new Service": {
			newScene().service(model.ServiceCreated, "dana").write(identity, balancer, rule, "null", `{"name":"r"}`),
			"field: dana created Service shop/web",
		},
		"the first of two deletes": {
			known().service(model.ServiceDeleted, "lee").service(model.ServiceDeleted, "dana").
				write(identity, balancer, rule, `{"name":"r"}`, "null"),
			"field: lee deleted Service shop/web",
		},
		"its namespace is deleted": {
			known().signal(model.Signal{
				Kind: model.CauseKubernetes, Action: model.NamespaceDeleted, Name: "shop", Caller: model.Caller{ID: "masterclient"},
			}).write(identity, balancer, rule, `{"name":"r"}`, "null"),
			"field: someone with the shared certificate masterclient deleted namespace shop, and with it Service shop/web",
		},
		"an NSG rule for its address": {
			known(ranges, "10.0.0.0/8").edit("lee", ranges, "0.0.0.0/0").
				write(identity, nsg, "properties.securityRules[k8s-azure-lb_allow_IPv4_1]", "null", opening("203.0.113.1")),
			"field: lee changed loadBalancerSourceRanges from 10.0.0.0/8 to 0.0.0.0/0 on Service shop/web",
		},
		"an NSG rule for another address": {
			known().edit("lee", ranges, "0.0.0.0/0").
				write(identity, nsg, "properties.securityRules[k8s-azure-lb_allow_IPv4_1]", "null", opening("203.0.113.2")), "",
		},
		"a restart": {
			known().signal(restart).probeTurnsHTTP(), "time: the cloud controller restarted, which applies every Service again",
		},
		"a field outranks a restart": {known().edit("dana", protocol, "http").signal(restart).probeTurnsHTTP(), "field: " + setHTTP},
		"an upgrade": {
			newScene().write(person, cluster, "properties.kubernetesVersion", `"1.23.1"`, `"1.24.0"`).probeTurnsHTTP(),
			"time: cluster shop was upgraded to 1.24.0 by sam",
		},
	})
}

func version(n int64) func(*model.ServiceWrite) { return func(w *model.ServiceWrite) { w.Version = n } }

var restart = model.Signal{Kind: model.CauseKubernetes, Action: model.ControllerStarted}

func (s *scene) line(action model.SignalAction, name, pool, reason string) *scene {
	line := model.Signal{Kind: model.CauseAutoscaler, Action: action, Name: name, Reason: reason}
	if pool != "" {
		line.Group = "aks-" + pool + "-1-vmss"
	}
	if action == model.ScaledUp {
		line.Count = 3
	}
	return s.signal(line)
}

func (s *scene) pending(pod string) *scene { return s.line(model.PodPending, pod, "", "") }

func (s *scene) spotGrows(to string) *scene {
	return s.line(model.ScaledUp, "", "spot", "").write(identity, spot, "sku.capacity", "2", to)
}

func TestAutoscaler(t *testing.T) {
	const grew = "field: the cluster autoscaler grew spot to 3 for the pending pod shop/web-1"
	emptied := func() *scene { return newScene().line(model.ScaledDown, "aks-spot-1-vmss00000a", "", "Empty") }
	check(t, map[string]story{
		"a pool is passed over": {
			newScene().pending("shop/web-1").line(model.GroupPassedOver, "web-1", "regular", "NodeAffinity").spotGrows("3"),
			grew + "; regular was passed over, since its nodes do not match the pod's affinity or selector",
		},
		"the lines of an earlier loop": {
			newScene().pending("shop/old").line(model.GroupPassedOver, "", "regular", "Backoff").line(model.NoGroupFits, "", "", "").
				pending("shop/web-1").spotGrows("3"), grew,
		},
		"a pod that fits nowhere": {
			newScene().pending("shop/web-1").pending("shop/huge").line(model.GroupPassedOver, "shop/huge", "spot", "NodeResourcesFit").
				line(model.GroupPassedOver, "shop/huge", "regular", "NodeResourcesFit").spotGrows("3"), grew,
		},
		"another size than it asked for": {newScene().pending("shop/web-1").spotGrows("9"), ""},
		"a scale-down": {
			emptied().write(identity, spot, "sku.capacity", "3", "2"),
			"field: the cluster autoscaler chose to remove the empty node aks-spot-1-vmss00000a",
		},
		"more nodes went than it chose": {
			emptied().write(identity, spot, "sku.capacity", "3", "0"),
			"time: the cluster autoscaler chose to remove the empty node aks-spot-1-vmss00000a",
		},
		"a person scales": {emptied().write(person, spot, "sku.capacity", "3", "2"), ""},
	})
}

func TestKarpenter(t *testing.T) {
	claim := func(action model.SignalAction, reason string) model.Signal {
		return model.Signal{
			Kind: model.CauseKarpenter, Action: action, Name: "general-abcde", Group: "general", Reason: reason, Correlation: "r",
		}
	}
	vm := func(verb string) model.Entry {
		return model.Entry{
			Kind: model.KindContext, Resource: node, Operation: "Microsoft.Compute/virtualMachines/" + verb, Actor: identity,
		}
	}
	made := func() *scene {
		return newScene().signal(model.Signal{Kind: model.CauseKarpenter, Action: model.PodPending, Name: "shop/web-1",
			Correlation: "r"}).
			signal(claim(model.ClaimCreated, "")).entry(vm("write"))
	}
	const name = "NodeClaim general-abcde of NodePool general"
	byHand := model.Signal{
		Kind: model.CauseKubernetes, Action: model.NodeDeleted, Name: "aks-general-abcde",
		Caller: model.Caller{ID: "lee@example.com"},
	}
	check(t, map[string]story{
		"a new node":          {made(), "field: Karpenter created " + name + " as it made room for the pending pod shop/web-1"},
		"a later write on it": {made().entry(vm("write")), ""},
		"drift": {
			made().signal(claim(model.ClaimDisrupted, "Drifted/ImageDrift")).signal(claim(model.ClaimDeleted, "")).entry(vm("delete")),
			"field: Karpenter chose to remove " + name + ", which was drifted (ImageDrift)",
		},
		"a person deletes the node": {
			made().signal(byHand).signal(claim(model.ClaimDeleted, "")).entry(vm("delete")),
			"field: lee deleted node aks-general-abcde",
		},
	})
}

func TestDeploymentsAndPolicies(t *testing.T) {
	deployment := func(name string) model.Signal {
		return model.Signal{Kind: model.CauseDeployment, Name: name, Correlation: "c", Caller: model.Caller{ID: "dana@example.com"}}
	}
	policy := func(action model.SignalAction, resource string) model.Signal {
		return model.Signal{Kind: model.CausePolicy, Action: action, Name: "tags", Correlation: "c", Resource: resource, Group: "fix"}
	}
	write := func(correlation string, verdict model.Verdict) model.Entry {
		return model.Entry{Kind: model.KindWrite, Resource: cluster, Correlation: correlation, Verdict: verdict}
	}
	check(t, map[string]story{
		"the outer deployment": {
			newScene().signal(deployment("v7")).signal(deployment("inner")).entry(write("c", model.Changed)),
			"correlation: dana ran deployment v7",
		},
		"another deployment": {newScene().signal(deployment("v7")).entry(write("other", model.Changed)), ""},
		"a denial": {
			newScene().entry(write("c", model.Failed)).signal(policy(model.PolicyDenied, cluster)),
			"correlation: policy assignment tags denied the request",
		},
		"a policy on another of the deployment's resources": {
			newScene().entry(write("c", model.Changed)).signal(policy(model.PolicyModified, balancer)), "",
		},
		"a policy's deployment": {
			newScene().signal(deployment("fix")).entry(write("c", model.Changed)).signal(policy(model.PolicyDeployed, cluster)),
			"correlation: dana ran deployment fix\ncorrelation: policy assignment tags started deployment fix",
		},
	})
}

func TestParents(t *testing.T) {
	aks := model.Actor{ID: "aks", Kind: model.ActorPlatform}
	write := func(resource, correlation string, by model.Actor) model.Entry {
		return model.Entry{Kind: model.KindWrite, Resource: resource, Correlation: correlation, Actor: by}
	}
	s := newScene().entry(write(cluster, "c", person)).entry(write(spot, "c", aks)).entry(write(spot, "", aks)).
		entry(write(spot, "", identity)).entry(write(cluster, "d", person)).entry(write(spot, "", aks))
	got := fmt.Sprint(causes.Find(timeline.New(s.Input)).Parents)
	if want := "map[e1:{e0 false} e2:{e0 true}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, writes := range []int{10_000, 100_000} {
		s := known()
		for range writes / 2 {
			s.edit("dana", protocol, "http").edit("lee", protocol, "").probeTurnsHTTP().pending("shop/web-1").spotGrows("3")
		}
		h := timeline.New(s.Input)
		b.Run(fmt.Sprint(writes), func(b *testing.B) {
			for b.Loop() {
				causes.Find(h)
			}
		})
	}
}
