package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"aksdrift/storage"
)

func newAuditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Read saved files and report on them, in one step",
		Long: `Read files, folders or - (standard input), and report on all of their period. Nothing is kept unless
--db is given on the command line.

Exit status: 0 done; 1 a finding reached --fail-on; 2 an error; 3 some records were rejected.`,
		Example: "  aksdrift audit examples",
		Args:    needs(1, -1),
	}
	flags, dateOrder := addReportFlags(cmd, ""), addDateOrder(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		ctx := cmd.Context()
		report, err := a.prepareReport(flags)
		if err != nil {
			return err
		}
		work := func(store *storage.Store) error {
			tally, err := a.importFiles(ctx, store, paths, dateOrder)
			if err != nil {
				return err
			}
			if tally.Skipped+tally.Rejected > 0 {
				a.say(describeTally(tally))
			}
			return cmp.Or(report(ctx, store), exitIncomplete.when(tally.Rejected > 0))
		}
		if cmd.Flags().Changed("db") {
			return a.withStore(ctx, true, work)
		}
		return withScratch(ctx, work)
	}
	return cmd
}
