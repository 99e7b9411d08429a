package kubelog

import (
	"slices"
	"testing"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

func TestBackoffLines(t *testing.T) {
	const notReady = "Node group big is not ready for scaleup - backoff"
	const disabled = "Disabling scale-up for node group big until 2026-03-16 09:05:00"
	passedOver, failed := "group-passed-over big Backoff", "group-backed-off big QuotaExceeded"
	for line, want := range map[string][]string{
		notReady: {passedOver},
		notReady + " with status: {true {OutOfResource QuotaExceeded no cores left}}":                      {passedOver, failed},
		notReady + " with status: {IsBackedOff:true ErrorInfo:{ErrorClass:Other ErrorCode:QuotaExceeded}}": {passedOver, failed},
		notReady + " with status: {true {Other  no code}}":                                                 {passedOver},
		disabled + "; errorClass=Other; errorCode=QuotaExceeded":                                           {failed},
	} {
		signals := autoscalerSignals([]byte("W0316 09:00:00.000000       1 orchestrator.go:1] " + line))
		got := lists.Map(signals, func(s model.Signal) string { return string(s.Action) + " " + s.Group + " " + s.Reason })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
