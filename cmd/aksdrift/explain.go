package main

import (
	"github.com/spf13/cobra"

	"aksdrift/internal/query"
)

func newExplainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain ID",
		Short: "Show the evidence behind one entry",
		Long: `Show one entry's rows, sources and API versions, each difference with why it was kept or set aside, and
the correlation ID for a support ticket. The beginning of the ID is enough.`,
		Args: needs(1, 1),
	}
	format := addFormat(cmd, "markdown", "html")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withReader(cmd.Context(), "", func(reader *query.Reader) error {
			explanation, err := reader.Explain(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(explanation, format)
		})
	}
	return cmd
}
