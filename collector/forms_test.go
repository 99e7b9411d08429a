package collector_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"aksdrift/collector"
	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/test/standin"
)

func join(rows []standin.Row, form func(standin.Row) string, separator string) string {
	var records []string
	for _, row := range rows {
		records = append(records, form(row))
	}
	return strings.Join(records, separator)
}

func exportLines(rows []standin.Row) string { return join(rows, standin.Row.Export, "\n") + "\n" }
func restArray(rows []standin.Row) string   { return "[" + join(rows, standin.Row.REST, ",") + "]" }

func indented(text, indent string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(text), "", indent)
	return out.String()
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func csvText(separator rune, rows ...[]string) string {
	var out strings.Builder
	writer := csv.NewWriter(&out)
	writer.Comma, writer.UseCRLF = separator, true
	_ = writer.WriteAll(rows)
	return out.String()
}

// workspaceCSV is Log Analytics' download, with cells that span lines.
func workspaceCSV(rows []standin.Row, separator rune, timeHeader, layout string) string {
	table := [][]string{slices.Concat([]string{timeHeader}, standin.Columns[1:])}
	for _, row := range rows {
		cells := row.Cells()
		cells[0], cells[6] = row.Time.Format(layout), indented(cells[6], "  ")
		table = append(table, cells)
	}
	return csvText(separator, table...)
}

const americanTime = "1/2/2006, 3:04:05.000 PM"

func cliRow(row standin.Row) string {
	object := map[string]string{"TableName": "PrimaryResult", "Hierarchy": "None"}
	for i, cell := range row.Cells() {
		object[standin.Columns[i]] = cell
	}
	return asJSON(object)
}

func powerShellRow(row standin.Row) string {
	type object = map[string]any
	return asJSON(object{
		"EventTimestamp": fmt.Sprintf("/Date(%d)/", row.Time.UnixMilli()), "ResourceId": row.Resource, "Level": 4,
		"OperationName": "Create or Update Load Balancer", "Authorization": object{"Action": row.Operation},
		"Status": row.Status, "SubStatus": strings.Replace(row.Substatus, "OK", "OK (HTTP Status Code: 200)", 1),
		"Caller": row.Caller, "CorrelationId": strings.ToUpper(row.Correlation), "Claims": object{"Content": object{"idtyp": "user"}},
		"HttpRequest": object{"ClientIpAddress": "192.0.2.1", "Url": "https://management.azure.com/x?api-version=" + row.APIVersion},
		"Properties":  object{"Content": object{"requestbody": row.Request, "responseBody": row.Response}},
	})
}

func gzipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return out.String()
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func wantedEvents(source model.Source) []model.Event {
	body := new(diffing.Cleaner).Clean(standin.LoadBalancer, []byte(standin.LoadBalancerState(80)))
	started := model.Event{
		Time: model.TimeOf(monday), Source: source, Resource: standin.LoadBalancer, Operation: "Microsoft.Network/loadBalancers/write",
		Status: model.Started, Correlation: write[0].Correlation, Caller: model.Caller{ID: "ada@example.com", Type: "user"},
		CallerAddress: "192.0.2.1",
	}
	if source == model.FromAPI {
		started.APIVersion = "2024-01-01"
	}
	accepted, succeeded := started, started
	started.Request = body
	accepted.Time, accepted.Status, accepted.Code, accepted.Response = started.Time.Add(time.Second), model.Accepted, 200, body
	succeeded.Time, succeeded.Status = started.Time.Add(30*time.Second), model.Succeeded
	return []model.Event{started, accepted, succeeded}
}

type form struct {
	text   string
	source model.Source
}

func forms() map[string]form {
	page := func(rows []standin.Row) string { return `{"nextLink":null,"value":` + restArray(rows) + "}" }
	hub := func(rows []standin.Row) string { return `{"records":[` + join(rows, standin.Row.Export, ",") + "]}\n" }
	table := standin.QueryResult(write)
	columns := table[strings.Index(table, `"columns"`):strings.Index(table, `,"name":"PrimaryResult"`)]
	clean := workspaceCSV(write, ',', "TimeGenerated [UTC]", americanTime)
	return map[string]form{
		"REST page":               {page(write), model.FromAPI},
		"REST pages joined":       {page(write[:1]) + page(write[1:]), model.FromAPI},
		"REST pages in a list":    {"[" + page(write[:1]) + "," + page(write[1:]) + "]", model.FromAPI},
		"CLI list":                {indented(restArray(write), "  "), model.FromAPI},
		"list with no indent":     {indented(restArray(write), ""), model.FromAPI},
		"portal JSON tabs":        {join(write, func(r standin.Row) string { return indented(r.REST(), "    ") }, "\n"), model.FromAPI},
		"PowerShell in UTF-16":    {utf16(indented("["+join(write, powerShellRow, ",")+"]", "    ")), model.FromAPI},
		"storage blob":            {exportLines(write), model.FromExport},
		"blob with CRLF and gaps": {"\ufeff\r\n" + join(write, standin.Row.Export, "\r\n\r\n"), model.FromExport},
		"blobs joined":            {write[0].Export() + "\n" + join(write[1:], standin.Row.Export, ""), model.FromExport},
		"gzip":                    {gzipped(exportLines(write[:1])) + gzipped(exportLines(write[1:])), model.FromExport},
		"Event Hubs batches":      {hub(write[:2]) + hub(write[2:]), model.FromExport},
		"query result":            {table, model.FromWorkspace},
		"rows before columns": {
			strings.TrimSuffix(strings.Replace(table, columns+",", "", 1), "}]}") + "," + columns + "}]}", model.FromWorkspace,
		},
		"CLI query":           {"[" + join(write, cliRow, ",\n") + "]", model.FromWorkspace},
		"workspace CSV":       {"\ufeff" + clean, model.FromWorkspace},
		"CSV with a title":    {"Activity, March\r\n\r\n" + clean + ",,,,,,,,,\r\n", model.FromWorkspace},
		"CSV with semicolons": {"sep=;\n" + workspaceCSV(write, ';', "time generated", "02.01.2006 15:04:05"), model.FromWorkspace},
		"CSV from an old Mac": {strings.ReplaceAll(clean, "\r\n", "\r"), model.FromWorkspace},
		"CSV with tabs":       {workspaceCSV(write, '\t', "TIMEGENERATED", "Jan 2, 2006 3:04:05 PM"), model.FromWorkspace},
		"CSV files joined": {
			workspaceCSV(write[:1], ',', "TimeGenerated", time.DateTime) + workspaceCSV(write[1:], ',', "TimeGenerated", time.DateTime),
			model.FromWorkspace,
		},
	}
}

func TestEveryFormGivesTheSameEvidence(t *testing.T) {
	coverage := []model.Coverage{{
		Feed: model.FeedFileEvents, Scope: "/subscriptions/" + standin.Subscription, Types: model.AnyType,
		Interval: model.Interval{From: model.TimeOf(write[0].Time), To: model.TimeOf(write[2].Time)},
	}}
	for name, form := range forms() {
		t.Run(name, func(t *testing.T) {
			got := importText(t, form.text)
			same(t, got.Batch, model.Batch{Events: wantedEvents(form.source), Coverage: coverage})
			same(t, got.tally, collector.Tally{Files: 1, Events: 3})
			same(t, append(got.rejects, got.warnings...), nil)
		})
	}
}
