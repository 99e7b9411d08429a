package causes_test

import (
	"testing"

	"aksdrift/model"
)

func TestAPatchIsBlamedOnlyForWhatItNames(t *testing.T) {
	const annotation = "azure-load-balancer-health-probe-protocol"
	annotated := func(w *model.ServiceWrite) { w.Annotations = "other" }
	check(t, map[string]story{
		"the annotation": {known().edit("lee", annotation, "http").patching("annotations", annotation).probeTurnsHTTP(),
			"field: lee set " + annotation + ": http on Service shop/web"},
		"another annotation": {known().edit("lee", annotation, "http").patching("annotations").with(annotated).probeTurnsHTTP(),
			"time: lee changed an annotation of Service shop/web"},
		"another field of the port": {
			known().edit("lee", protocol, "http").patching("spec.ports", "spec.ports.targetPort").probeTurnsHTTP(), ""},
	})
}

func TestAPoolThatBacksOffHasItsErrorCode(t *testing.T) {
	line := func(action model.SignalAction, group, reason string) model.Signal {
		return model.Signal{Kind: model.CauseAutoscaler, Action: action, Group: "aks-" + group + "-1-vmss", Reason: reason, Count: 3}
	}
	failureOf := func(group string) *scene {
		return newScene().signal(line(model.GroupBackedOff, group, "QuotaExceeded")).
			signal(line(model.GroupPassedOver, "big", "Backoff")).signal(line(model.ScaledUp, "spot", "")).
			write(identity, spot, "sku.capacity", "2", "3")
	}
	const passedOver = "field: the cluster autoscaler grew spot to 3; big was passed over, " +
		"since an earlier scale-up of it had failed"
	check(t, map[string]story{
		"its own":        {failureOf("big"), passedOver + " with QuotaExceeded"},
		"another pool's": {failureOf("small"), passedOver},
	})
}
