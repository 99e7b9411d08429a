package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"aksdrift/storage"
)

func newAuditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Read saved files and report on them, in one step",
		Long: `Read files, folders or - (standard input), and report on all of their period. Nothing is kept unless
--db is given on the command line.

Exit status: 0 done; 1 a finding reached --fail-on; 2 an error; 3 some records were rejected, --fail-on met a
gap of over an hour, or --strict any gap.`,
		Example: "  aksdrift audit examples",
		Args:    needs(1, -1),
	}
	flags, dateOrder := addReportFlags(cmd, ""), addDateOrder(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		ctx := cmd.Context()
		job, err := a.prepareReport(cmd, flags)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(paths, func(path string) bool { return storage.SameOnDisk(path, flags.output) }) {
			return fmt.Errorf("%s is being read, and is not overwritten: name another file", flags.output)
		}
		return a.withKeptOrScratch(cmd, func(store *storage.Store) error {
			result, err := a.importFiles(ctx, store, paths, dateOrder)
			if err != nil {
				return err
			}
			if result.Skipped+result.Rejected > 0 {
				a.say(describeTally(result.Tally))
			}
			if err := job.run(ctx, store); err != nil {
				return err
			}
			return exitIncomplete.when(result.incomplete())
		})
	}
	return cmd
}
