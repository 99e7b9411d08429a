package collector_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/model"
	"aksdrift/test/standin"
)

// busyWrites returns writes of a load balancer of about 25 KB. Each has fresh etags, and one in fifty an edit.
func busyWrites(n int) []standin.Row {
	var rows []standin.Row
	for i := range n {
		var probes []string
		for p := range 64 {
			probes = append(probes, fmt.Sprintf(`{"name":"p%[1]d","id":"%[2]s/probes/p%[1]d",`+
				`"etag":"W/\"%08[3]x-0000-4000-8000-000000000000\"",`+
				`"properties":{"provisioningState":"Succeeded","protocol":"Tcp","port":%[4]d,`+
				`"intervalInSeconds":5,"numberOfProbes":2,"probeThreshold":2}}`,
				p, standin.LoadBalancer, i, 30000+p+i/50))
		}
		state := `{"id":"` + standin.LoadBalancer + `","properties":{"probes":[` + strings.Join(probes, ",") + "]}}"
		write := standin.Write(monday.Add(time.Duration(i)*time.Minute), standin.LoadBalancer, state)
		rows = append(rows, write[0], write[1], write[2], write[2])
	}
	return rows
}

func BenchmarkImport(b *testing.B) {
	rows := busyWrites(500)
	for _, form := range []struct{ name, text string }{
		{"lines", exportLines(rows)}, {"array", restArray(rows)}, {"csv", workspaceCSV(rows, ',', "TimeGenerated [UTC]", americanTime)},
	} {
		b.Run(form.name, func(b *testing.B) {
			b.SetBytes(int64(len(form.text)))
			b.ReportAllocs()
			for b.Loop() {
				options := collector.ImportOptions{Stdin: strings.NewReader(form.text)}
				tally, err := collector.Import(b.Context(), []string{"-"}, options, func(context.Context, model.Batch) error { return nil })
				if err != nil || tally.Events != len(rows) {
					b.Fatal(tally, err)
				}
			}
		})
	}
}
