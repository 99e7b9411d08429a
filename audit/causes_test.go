package audit_test

import (
	"maps"
	"strings"
	"testing"

	"aksdrift/model"
	"aksdrift/test/pgtest"
)

func TestAServicesEarlierStateIsFoundHoweverOld(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		const protocol = "spec.ports[TCP-443].appProtocol"
		week := examples(t)
		var upgrade model.Signal
		for _, s := range week.Signals {
			if s.Action == model.ServiceUpdated {
				upgrade = s
			}
		}
		// An apply of the whole object tells what it changed only beside an earlier state.
		upgrade.Service.Patch = false
		earlier := upgrade
		earlier.Time = upgrade.Time.Add(-90 * day)
		earlier.Service = &model.ServiceWrite{UID: upgrade.Service.UID, Fields: maps.Clone(upgrade.Service.Fields)}
		delete(earlier.Service.Fields, protocol)
		week.Signals = []model.Signal{earlier}

		report := open(t, newStore()).add(week, model.Batch{Signals: []model.Signal{upgrade}}).report()
		for _, f := range report.Findings {
			if f.Rule == "probe-changed" && strings.Contains(f.Message.String(), "because service account flux-system/helm-controller") {
				return
			}
		}
		t.Errorf("no finding names the cause: %+v", report.Findings)
	})
}
