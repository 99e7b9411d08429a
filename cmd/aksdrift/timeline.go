package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"aksdrift/audit"
	"aksdrift/collector"
	"aksdrift/internal/query"
	"aksdrift/storage"
)

type timelineFlags struct {
	scope          *scopeFlags
	sources        *collector.Options
	format         *choice
	filter         query.Filter
	around, window string
	all, live      bool
}

func newTimelineCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "timeline [RESOURCE]",
		Short: "List what happened, in time order",
		Long: `List the entries of a cluster and its node group, or of one resource, in time order. What a write on the
cluster caused is grouped under it. Runs of no-ops and routine churn fold into a line; deletions, stops,
upgrades and reimages never do. RESOURCE is a short name (kubernetes, shop/spot) or a full ID.

Exit status: 0 done; 2 an error; 3 with --live, a source failed.`,
		Example: "  aksdrift timeline --live --cluster shop --since 6h\n  aksdrift timeline --cluster shop --around 02:10 --timezone Europe/Berlin",
		Args:    needs(0, 1),
	}
	f := &timelineFlags{scope: addScope(cmd, "7d"), format: addFormat(cmd, "markdown", "html"), sources: addSources(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.around, "around", "", "show the time around this `TIME`, in place of --since and --until")
	flags.StringVar(&f.window, "window", "1h", "how far --around reaches either way, as a `DURATION`")
	flags.StringSliceVar(&f.filter.Verdicts, "verdict", nil, "only entries with this `VERDICT`; repeatable")
	flags.StringVar(&f.filter.Actor, "actor", "", "only actors with this `TEXT` in their ID or name, or of this kind")
	flags.StringVar(&f.filter.Path, "path", "", "only entries that changed a path with this `TEXT` in it")
	flags.BoolVar(&f.all, "all", false, "unfold no-ops and routine churn")
	flags.BoolVar(&f.live, "live", false, "collect from Azure first; nothing is kept unless --db is given")
	cmd.MarkFlagsMutuallyExclusive("around", "since")
	cmd.MarkFlagsMutuallyExclusive("around", "until")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if len(args) == 1 {
			f.filter.Resource = args[0]
		}
		scope, err := a.timelineScope(f)
		if err != nil {
			return err
		}
		show := func(store *storage.Store) error {
			reader, err := a.reader(store, "")
			if err != nil {
				return err
			}
			timeline, err := reader.Timeline(ctx, scope, f.filter)
			if err != nil {
				return err
			}
			timeline.Unfolded = f.all || len(f.filter.Verdicts) > 0 || f.filter.Path != ""
			return a.print(timeline, f.format)
		}
		live := func(store *storage.Store) error {
			outcome, err := a.collect(ctx, store, *f.sources, scope.Period.From)
			if err != nil {
				return err
			}
			return cmp.Or(show(store), exitIncomplete.when(outcome.Incomplete()))
		}
		if scope.Cluster != "" {
			f.sources.Clusters = []string{scope.Cluster}
		}
		switch {
		case !f.live:
			return a.withStore(ctx, false, show)
		case scope.Period.From == storage.Beginning:
			return errors.New("--live needs a time in --since")
		case flags.Changed("db"):
			return a.withStore(ctx, true, live)
		}
		return withScratch(ctx, live)
	}
	return cmd
}

func (a *app) timelineScope(f *timelineFlags) (query.Scope, error) {
	scope, err := a.scope(f.scope)
	if err != nil || f.around == "" {
		return scope, err
	}
	middle, err := query.ParseTime(f.around, a.localNow())
	if err != nil {
		return scope, fmt.Errorf("around: %w", err)
	}
	window, ok := query.ParseDuration(f.window)
	if !ok {
		return scope, fmt.Errorf("window: %q is no duration; write it like 30m or 2h", f.window)
	}
	scope.Period = audit.Interval{From: middle.Add(-window), To: middle.Add(window)}
	return scope, nil
}
