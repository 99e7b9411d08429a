package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aksdrift/internal/query"
)

// scopeFlags choose a period and clusters.
type scopeFlags struct {
	since, until, cluster string
	tags                  []string
	flags                 *pflag.FlagSet
}

func addScope(cmd *cobra.Command, since string) *scopeFlags {
	f := &scopeFlags{flags: cmd.Flags()}
	cmd.Flags().StringVar(&f.since, "since", since, "the `TIME` at which the period begins: 2026-03-16, RFC 3339, 02:10, 36h or 7d")
	cmd.Flags().StringVar(&f.until, "until", "", "the `TIME` at which it ends (default now)")
	cmd.Flags().StringVar(&f.cluster, "cluster", "", "one cluster, by `NAME`, group/name or full ID")
	cmd.Flags().StringArrayVar(&f.tags, "tag", nil, "only clusters with this `KEY=VALUE` tag; repeatable")
	return f
}

func (a *app) scope(f *scopeFlags) (query.Scope, error) {
	since := f.since
	// The default is a length, which --until alone takes along.
	if length, ok := query.ParseDuration(since); ok && !f.flags.Changed("since") {
		if end, err := query.ParseTime(f.until, a.localNow()); err == nil {
			since = end.Add(-length).String()
		}
	}
	period, err := query.ParsePeriod(since, f.until, a.localNow())
	return query.Scope{Period: period, Cluster: f.cluster, Tags: f.tags}, err
}
