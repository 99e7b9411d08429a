package collector_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/model"
	"aksdrift/test/standin"
)

func TestBadLineCostsOnlyItself(t *testing.T) {
	good := write[0].Export()
	for name, bad := range map[string]struct{ line, cause string }{
		"cut in a string":   {good[:len(good)/2+3], "cut short"},
		"cut after a colon": {`{"category":"Administrative","identity":`, "cut short"},
		"cut in a batch":    {`{"records":[` + good[:40], "cut short"},
		"binary":            {"\x00\x01\"\xfe{[", "not a JSON object"},
		"words":             {"WARNING: this command is in preview", "not a JSON object"},
		"no value":          {`{"category":nothing}`, "invalid JSON at byte"},
		"too deep":          {`{"category":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}", "deeper than 200 levels"},
		"endless brackets":  {strings.Repeat("[", 100000), "cut short"},
		"endless lists":     {`{"category":1` + strings.Repeat(`[],"rows":[]`, 500000), "the record"},
		"too large":         {`{"category":"` + strings.Repeat("x", 17<<20) + `"}`, "larger than 16 MB"},
		"no time":           {strings.Replace(good, `"time"`, `"when"`, 1), "no time"},
		"wrong time":        {strings.Replace(good, "2026-03-16T", "2026-13-16T", 1), "not a date"},
		"no resource": {
			`{"time":"2026-03-16T08:30:00Z","operationName":"Microsoft.Network/loadBalancers/write"}`, "no resource ID",
		},
		"too many values": {
			`{"time":"2026-03-16T08:30:00Z","resource":{"id":"` + standin.LoadBalancer + `","properties":{"numbers":[` +
				strings.Repeat("1,", 7_000_000) + "1]}}}", "more than 500000 values",
		},
		"another document": {`{"name":"kubernetes"}`, "not an Activity Log row"},
		"a bare resource":  {standin.ClusterState("cart"), "a resource with no time"},
		"Azure's refusal":  {`{"error":{"code":"AuthorizationFailed","message":"No."}}`, "AuthorizationFailed: No."},
	} {
		t.Run(name, func(t *testing.T) {
			for before, place := range []string{"line 1", "line 2", "line 3"} {
				got := importText(t, strings.TrimPrefix(exportLines(write[:before]), "\n")+bad.line+"\n"+exportLines(write[before:]))
				same(t, got.Events, wantedEvents(model.FromExport))
				mentions(t, got.rejects, "standard input: "+place)
				mentions(t, got.rejects, bad.cause)
			}
		})
	}
}

func TestEachOfSeveralBadLinesIsNamed(t *testing.T) {
	bad := []string{`{"category":`, "\x00\x01\xfe", strings.Repeat(`{"a":`, 1000), "words", strings.Repeat("[", 1000), "\x00",
		`{"a":[`, "7"}
	got := importText(t, exportLines(write[:1])+strings.Join(bad, "\n")+"\n"+exportLines(write[1:]))
	same(t, got.tally, collector.Tally{Files: 1, Events: 3, Rejected: len(bad)})
	for i := range bad {
		mentions(t, got.rejects[i:i+1], fmt.Sprintf("line %d", i+2))
	}
}

func TestBadElementOrRowCostsOnlyItself(t *testing.T) {
	first, rest := write[0].REST(), join(write[1:], standin.Row.REST, ",")
	pretty := indented(restArray(slices.Concat(write[:1], write)), "  ")
	header, rows, _ := strings.Cut(workspaceCSV(write, ',', "TimeGenerated", time.DateTime), "\n")
	header += "\n"
	for name, test := range map[string]struct{ text, want string }{
		"element too large": {
			`{"value":[` + first + `,{"a":"` + strings.Repeat("x", 17<<20) + `"},` + rest + "]}", "line 1, row 2: the record is larger",
		},
		"element malformed": {"[" + first + `,{"a":1 2},` + rest + "]", "line 1, row 2: invalid JSON"},
		"element null":      {"[" + first + ",null," + rest + "]", "line 1, row 2: not a JSON object"},
		"element unclosed":  {strings.Replace(pretty, "\n  },", "", 1), "line 2, row 1: the record is cut short"},
		"list unclosed":     {"[" + first + "," + rest, "line 1: the list that begins here is cut short"},
		"last element cut":  {`{"value":[` + first + "," + rest + "," + first[:50], "line 1, row 4: the record is cut short"},
		"row too short": {
			strings.Replace(standin.QueryResult(write), `"rows":[`, `"rows":[["x"],`, 1), "row 1: the row has 1 cells",
		},
		"CSV cut in a cell": {header + strings.Split(rows, "message")[0] + "\r\n" + rows, "line 2: the record is cut short"},
		"CSV row too short": {header + "2026-03-16 08:30:00,X\r\n" + rows, "line 2: the row has 2 cells"},
		"CSV row of commas": {header + "x" + strings.Repeat(",", 8<<20) + "\r\n" + rows, "line 2: the row has more than a million"},
		"CSV row too large": {header + `1,"` + strings.Repeat("x", 17<<20) + "\"\r\n" + rows, "line 2: the record is larger"},
		"CSV cell too long": {
			header + `1,"` + strings.Repeat(" "+strings.Repeat("x,", 500)+"\n", 17<<10) + "}\",2\r\n" + rows,
			"line 2: the record is larger",
		},
		"CSV cut at the end":   {header + rows + rows[:200], "the record is cut short"},
		"gzip without its end": {gzipped(exportLines(write))[:len(gzipped(exportLines(write)))-4], "unpacking gzip: unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			got := importText(t, test.text)
			same(t, got.tally, collector.Tally{Files: 1, Events: 3, Rejected: 1})
			mentions(t, got.rejects, test.want)
		})
	}
}

func TestOpenQuoteDoesNotSwallowPlainRows(t *testing.T) {
	row := "2026-03-16 08:30:00,Microsoft.Network/loadBalancers/write," + standin.LoadBalancer + "\n"
	got := importText(t, "TimeGenerated,OperationNameValue,_ResourceId\n\"2026-03\n"+row+row)
	same(t, got.tally, collector.Tally{Files: 1, Events: 2, Rejected: 1})
}

func TestFileOfJunkIsGivenUp(t *testing.T) {
	got := importText(t, exportLines(write)+strings.Repeat("x\n", 100000))
	same(t, got.tally, collector.Tally{Files: 1, Events: 3, Rejected: 10001})
	mentions(t, got.rejects[10000:], "the rest of the file was not")
}

func TestCutBodyIsKeptAsAFault(t *testing.T) {
	row := write[1]
	cells := row.Cells()
	cells[6] = cells[6][:len(cells[6])-30]
	row.Response = row.Response[:50]
	for name, text := range map[string]string{"the body": row.Export(), "its cell": csvText(',', standin.Columns, cells)} {
		got := importText(t, text)
		if len(got.Events) != 1 || got.Events[0].Response == nil || got.Events[0].Response.Fault != "truncated" {
			t.Errorf("with %s cut, got %+v and %q", name, got.Events, got.rejects)
		}
	}
}

func TestWarnsOfFilesThatLookIncomplete(t *testing.T) {
	for want, text := range map[string]string{
		"no records":            "",
		"exactly 50 events":     restArray(manyWrites(17)[:50]),
		"exactly 100 records":   "[" + strings.Repeat(change.Row()+",", 99) + change.Row() + "]",
		"more pages":            `{"count":1,"data":[` + change.Row() + `],"skip_token":null,"total_records":2}`,
		"had more":              `{"value":` + restArray(write) + `,"nextLink":"https://management.azure.com/next"}`,
		"PartialError: Too big": `{"error":{"code":"PartialError","message":"Too big"},` + standin.QueryResult(write)[1:],
		"--timezone":            workspaceCSV(write, ',', "TimeGenerated [Local Time]", americanTime),
		"-Depth": `{"EventTimestamp":"/Date(1773649800000)/","OperationName":"Delete Load Balancer","ResourceId":"` +
			standin.LoadBalancer + `","Properties":{"Content":"System.Collections.Generic.Dictionary"}}`,
	} {
		got := importText(t, text)
		mentions(t, got.warnings, want)
		mentions(t, got.rejects)
	}
}

func TestDateThatReadsTwoWays(t *testing.T) {
	early := standin.Write(time.Date(2026, 3, 4, 8, 0, 0, 0, time.UTC), standin.LoadBalancer, "")
	day := func(got imported) string { return got.Events[0].Time.UTC().Format(time.DateOnly) }
	alone := workspaceCSV(early, ',', "TimeGenerated [UTC]", americanTime)

	refused := importText(t, alone)
	same(t, refused.tally, collector.Tally{Files: 1, Rejected: 3})
	mentions(t, refused.rejects,
		`line 2: the date in "3/4/2026, 8:00:00.000 AM" can be read two ways (rows like it: 3): give --date-order`)

	for order, want := range map[string]string{"mdy": "2026-03-04", "dmy": "2026-04-03"} {
		same(t, day(importPaths(t, collector.ImportOptions{Stdin: strings.NewReader(alone), DateOrder: order}, "-")), want)
	}
	for _, layout := range []string{americanTime, "2/1/2006 15:04:05"} {
		same(t, day(importText(t, workspaceCSV(slices.Concat(early, write), ',', "TimeGenerated", layout))), "2026-03-04")
	}
}

func TestZoneAppliesOnlyToTimesWithoutOne(t *testing.T) {
	for header, want := range map[string]time.Time{"TimeGenerated [UTC]": monday,
		"TimeGenerated [Local Time]": monday.Add(-time.Hour)} {
		stdin := strings.NewReader(workspaceCSV(write, ',', header, americanTime))
		got := importPaths(t, collector.ImportOptions{Stdin: stdin, Zone: time.FixedZone("", 3600)}, "-")
		same(t, got.Events[0].Time, model.TimeOf(want))
	}
}

func FuzzImport(f *testing.F) {
	for _, form := range forms() {
		f.Add(form.text)
	}
	f.Add(change.Row())
	f.Add(snapshotLine)
	f.Add(portalCSV(englishHeader, portalRow("Delete Load Balancer", "Failed", "Administrative", standin.LoadBalancer)))
	f.Fuzz(func(t *testing.T, text string) {
		got := importText(t, text)
		if (got.tally.Rejected == 0) != (len(got.rejects) == 0) || got.tally.Events != len(got.Events) {
			t.Errorf("the tally %+v does not fit %d events and the rejections %q", got.tally, len(got.Events), got.rejects)
		}
		for _, event := range got.Events {
			texts := event.Resource + event.Operation + event.Correlation + event.Caller.ID + event.APIVersion + event.Message
			if _, kept := model.KindOf(event.Resource, event.Operation); !kept || strings.ToValidUTF8(texts, "") != texts ||
				strings.Contains(texts, "\x00") {
				t.Errorf("%+v cannot be stored", event)
			}
		}
	})
}
