package endtoend

import (
	"strings"
	"testing"
	"time"

	"aksdrift/test/standin"
)

func TestWorkspaceClosesOnlyItsSendersGaps(t *testing.T) {
	s := newShell(t)
	gaps := func() string { return s.run(0, "report", "--since", "2d", "--format", "json").stdout.String() }
	var sent []standin.Row
	s.Edit(func(w *standin.World) {
		sent, w.Rows = w.Rows, nil
		for _, row := range sent {
			row.Resource = strings.Replace(row.Resource, "11111111-", "99999999-", 1)
			w.Rows = append(w.Rows, row)
		}
	})
	s.run(0, "collect", "--subscription", standin.Subscription, "--since", "1h")
	s.run(0, "collect", "--workspace", standin.Workspace)
	contains(t, gaps(), `"gaps": \[\s*\{\s*"subscription": "/subscriptions/11111111-[^}]*\}\s*\]`)
	contains(t, s.run(0, "status").stdout.String(), `workspace for subscription 99999999-`)

	s.Edit(func(w *standin.World) { w.Rows = append(w.Rows, sent...) })
	s.run(0, "collect", "--workspace", standin.Workspace, "--since", "3d")
	contains(t, gaps(), `"gaps": \[\]`)
}

func TestSinceReadsAgain(t *testing.T) {
	s := newShell(t)
	s.run(0, "collect")
	s.Edit(func(w *standin.World) {
		w.Rows = append(w.Rows, standin.Write(time.Now().Add(-72*time.Hour), standin.LoadBalancer, standin.LoadBalancerState(80))...)
	})
	s.run(0, "collect")
	same(t, len(s.written()), writes)
	s.run(0, "collect", "--since", "4d")
	same(t, len(s.written()), writes+1)
}
