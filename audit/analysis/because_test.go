package analysis_test

import (
	"strings"
	"testing"
	"time"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/model"
)

const causesCluster = "/subscriptions/s/resourcegroups/g/providers/microsoft.containerservice/managedclusters/shop"

var causesStart = model.TimeOf(time.Date(2026, 3, 16, 9, 0, 0, 0, time.UTC))

func onlyMessage(t *testing.T, result analysis.Result, rule string) string {
	t.Helper()
	if len(result.Findings) != 1 || result.Findings[0].Rule != rule {
		t.Fatalf("got %+v, want one finding of %s", result.Findings, rule)
	}
	return result.Findings[0].Message.String()
}

func TestFindingNamesThePersonAlsoOnceTheSignalsAreOutOfReach(t *testing.T) {
	const probe = "properties.probes[a0123abcd00004000800000000000000-TCP-443].properties.protocol"
	write := func(action model.SignalAction, at model.Time, user, protocol string) model.Signal {
		fields := map[string]string{
			"spec.type": "LoadBalancer", "spec.ports[TCP-443].port": "443", "spec.ports[TCP-443].appProtocol": protocol,
		}
		return model.Signal{
			Time: at, Kind: model.CauseKubernetes, Action: action, Name: "shop/internal", Caller: model.Caller{ID: user},
			Service: &model.ServiceWrite{UID: "0123abcd-0000-4000-8000-000000000001", Fields: fields},
		}
	}
	input := analysis.Input{Input: timeline.Input{
		Cluster: causesCluster,
		Signals: []model.Signal{
			write(model.ServiceCreated, causesStart.Add(-time.Hour), "lee@example.com", ""),
			write(model.ServiceUpdated, causesStart.Add(-time.Second), "dana@example.com", "http"),
		},
		Judged: []model.Entry{{
			ID: "e", Kind: model.KindWrite, Time: causesStart, Verdict: model.Changed,
			Operation: "Microsoft.Network/loadBalancers/write",
			Resource:  "/subscriptions/s/resourcegroups/mc_g/providers/microsoft.network/loadbalancers/kubernetes-internal",
			Actor:     model.Actor{ID: "identity", Kind: model.ActorCluster},
			Changes:   []model.Change{{Path: probe, Before: diffing.TextValue("Tcp"), After: diffing.TextValue("Http")}},
		}},
	}}
	first := analysis.Run(input)
	message := onlyMessage(t, first, "probe-changed")
	if !strings.HasPrefix(message, "Probe of Service shop/internal") || !strings.Contains(message, "because dana@example.com set") {
		t.Errorf("got %q", message)
	}

	input.From = causesStart.Add(30 * 24 * time.Hour)
	input.Complete = input.From.Add(-analysis.LookBack)
	input.Signals = input.Signals[1:]
	input.Hits = first.Findings[0].Hits
	if later := onlyMessage(t, analysis.Run(input), "probe-changed"); later != message {
		t.Errorf("a month later: got %q, want %q", later, message)
	}
}

func TestOnlyThePriorityListRaisesPrioritiesChanged(t *testing.T) {
	edit := func(id, child, user string) model.Entry {
		kind, _, _ := strings.Cut(child, "/")
		return model.Entry{
			ID: id, Kind: model.KindContext, Time: causesStart, Verdict: model.Unknown, Resource: causesCluster + "/" + child,
			Operation: "Microsoft.ContainerService/managedClusters/" + kind + "/write",
			Actor:     model.Actor{ID: user, Kind: model.ActorUser},
		}
	}
	result := analysis.Run(analysis.Input{Input: timeline.Input{Cluster: causesCluster, Judged: []model.Entry{
		edit("a", "karpenterNodePools/general", "dana@example.com"),
		edit("b", "configMaps/cluster-autoscaler-priority-expander", "lee@example.com"),
	}}})
	if message := onlyMessage(t, result, "priorities-changed"); !strings.Contains(message, "by lee@example.com") {
		t.Errorf("got %q", message)
	}
}
