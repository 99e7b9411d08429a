package main

import (
	"fmt"
	"io"
	"strings"

	"aksdrift/collector"
)

// sourceGauges have one series for each source.
var sourceGauges = []struct {
	name, help string
	value      func(collector.Reading) int64
}{
	{
		"aksdrift_source_last_success_timestamp_seconds", "The time up to which the source has been read, or 0 if it never was.",
		func(r collector.Reading) int64 { return r.LastSuccess.UTC().Unix() },
	},
	{
		"aksdrift_source_up", "Whether the last run read the source without a failure.",
		func(r collector.Reading) int64 {
			if r.Err != nil {
				return 0
			}
			return 1
		},
	},
	{
		"aksdrift_source_records_read", "Events, snapshots and change records that the last run read.",
		func(r collector.Reading) int64 { return int64(r.Tally.Events + r.Tally.Snapshots + r.Tally.Records) },
	},
	{
		"aksdrift_source_records_rejected", "Records that the last run could not read.",
		func(r collector.Reading) int64 { return int64(r.Tally.Rejected) },
	},
}

// writeMetrics replaces a file in Prometheus' text format. A run that an error stops does not come here, so the
// last file stays and its times grow stale.
func (a *app) writeMetrics(path string, outcome collector.Outcome) error {
	var text strings.Builder
	for _, gauge := range sourceGauges {
		fmt.Fprintf(&text, "# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n", gauge.name, gauge.help)
		for _, r := range outcome.Readings {
			// IDs and the names of groups have no character that Go and Prometheus quote differently.
			fmt.Fprintf(&text, "%s{source=%q,scope=%q,resource_group=%q} %d\n", gauge.name, r.Feed, r.Scope, r.Filter, gauge.value(r))
		}
	}
	return a.writeTo(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text.String())
		return err
	})
}
