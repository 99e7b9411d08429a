package storage_test

import (
	"strings"
	"testing"

	"aksdrift/audit"
	"aksdrift/model"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

func TestWorkspaceOfFormat2CoversTheSubscriptionsThatHadRowsFromIt(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		row := func(cluster string, source model.Source) model.Event {
			return model.Event{
				Time: scenario.Start, Resource: cluster, Operation: "microsoft.containerservice/managedclusters/write", Source: source,
			}
		}
		elsewhere := strings.Replace(scenario.Cluster, "/subscriptions/", "/subscriptions/9", 1)
		read := model.Coverage{Feed: model.FeedWorkspace, Scope: "/workspaces/main", Types: model.AnyType, Interval: hours(0, 9)}
		store := open(t, newStore(), true)
		auditor := audit.New(store)
		must(t, auditor.Add(t.Context(), model.Batch{
			Events:   []model.Event{row(scenario.Cluster, model.FromWorkspace), row(elsewhere, model.FromAPI)},
			Coverage: []model.Coverage{read},
		}))
		_, err := auditor.Judge(t.Context())
		must(t, err)
		got, err := store.Coverage(t.Context())
		must(t, err)
		read.Resource = scenario.Subscription
		same(t, []model.Coverage{read}, got)
	})
}
