package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"aksdrift/audit"
	"aksdrift/internal/notify"
	"aksdrift/storage"
)

func newReportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Give the findings, real changes and noise of a period",
		Long: `Give the findings, real changes, net drift and noise of a period, for one cluster or the fleet, and say
what the evidence does not cover.

Exit status: 0 done; 1 a finding reached --fail-on; 2 an error.`,
		Example: "  aksdrift report --cluster shop --since 30d\n  aksdrift report --tag team=payments --format html --output week.html",
		Args:    needs(0, 0),
	}
	flags := addReportFlags(cmd, "7d")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := a.prepareReport(flags)
		if err != nil {
			return err
		}
		return a.withStore(cmd.Context(), false, func(store *storage.Store) error { return report(cmd.Context(), store) })
	}
	return cmd
}

// reportFlags are shared by report and audit.
type reportFlags struct {
	scope                *scopeFlags
	format, failOn       *choice
	output, priorityFile string
	notify               bool
}

func addReportFlags(cmd *cobra.Command, since string) *reportFlags {
	f := &reportFlags{scope: addScope(cmd, since), format: addFormat(cmd, "markdown", "html", "csv")}
	f.failOn = addChoice(cmd, "fail-on", "", "exit with status 1 if a finding is this severe or more", "info", "warning", "critical")
	cmd.Flags().StringVar(&f.output, "output", "", "write to this `FILE` in place of standard output")
	cmd.Flags().BoolVar(&f.notify, "notify", false, "post a digest to the Slack or Teams webhook in "+webhookVariable)
	addPriorityFile(cmd, &f.priorityFile)
	return f
}

func addPriorityFile(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "priority-expander", "", "the autoscaler's priority ConfigMap, as a `FILE`")
}

// prepareReport checks the flags before any long work, and returns what makes the report.
func (a *app) prepareReport(f *reportFlags) (func(context.Context, *storage.Store) error, error) {
	scope, err := a.scope(f.scope)
	if err != nil {
		return nil, err
	}
	reader, err := a.reader(nil, f.priorityFile)
	if err != nil {
		return nil, err
	}
	webhook, err := webhookIf(f.notify)
	return func(ctx context.Context, store *storage.Store) error {
		reader.Store = store
		report, err := reader.Report(ctx, scope)
		if err != nil {
			return err
		}
		if err := a.writeTo(f.output, func(w io.Writer) error { return a.render(w, report, f.format) }); err != nil {
			return err
		}
		if webhook != nil {
			title, paragraphs := report.Digest(true)
			if err := webhook.Post(ctx, notify.Digest{Title: title, Paragraphs: paragraphs}); err != nil {
				return err
			}
		}
		least := audit.Severity(f.failOn.value).Rank()
		return exitFound.when(least > 0 && slices.ContainsFunc(report.Findings, func(f audit.Finding) bool { return f.Severity.Rank() >= least }))
	}, err
}
