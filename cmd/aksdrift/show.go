package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports/query"
)

func newShowCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show RESOURCE",
		Short: "Show the known state of a resource, now or at a time",
		Long: `Show the last known value of each path of a resource. RESOURCE is a short name (kubernetes, shop/spot)
or a full ID.

Exit status: 0 done; 2 an error; 3 only part of the state is known.`,
		Example: "  aksdrift show shop/spot --at 2026-03-17 --blame",
		Args:    needs(1, 1),
	}
	format := addFormat(cmd)
	clusters := addClusters(cmd)
	when := cmd.Flags().String("at", "", "the `TIME` of the state (default now)")
	blame := cmd.Flags().Bool("blame", false, "say who last set each path")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		at := model.End
		if *when != "" {
			if at, err = query.ParseTime(*when, a.localNow()); err != nil {
				return fmt.Errorf("at: %w", err)
			}
		}
		return a.withReader(cmd.Context(), func(reader *query.Reader) error {
			state, err := reader.State(cmd.Context(), lists.NonEmpty(*clusters), args[0], at, *blame)
			if err != nil {
				return err
			}
			return cmp.Or(a.print(state, format), exitIncomplete.when(!state.Partial.IsZero()))
		})
	}
	return cmd
}
