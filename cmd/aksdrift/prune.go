package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"aksdrift/audit"
	"aksdrift/internal/ledger"
	"aksdrift/internal/query"
	"aksdrift/reports"
	"aksdrift/storage"
)

func newPruneCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Drop old evidence and noise, and keep the real changes",
		Long: `Replace each resource's older evidence with a seal that holds its state then and the entries worth keeping:
changes, creations, deletions, failures and actions. No-ops, unknown writes and bodies go. Evidence from
before a seal is skipped if it arrives again, and reaudit cannot judge that time anew.`,
		Example: "  aksdrift prune --older-than 90d --dry-run",
		Args:    needs(0, 0),
	}
	format := addFormat(cmd)
	olderThan := cmd.Flags().String("older-than", "", "an `AGE` such as 90d, or a date")
	dryRun := cmd.Flags().Bool("dry-run", false, "only say what would go")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if *olderThan == "" {
			return errors.New("prune needs --older-than, such as 90d")
		}
		horizon, err := query.ParseTime(*olderThan, a.localNow())
		if err != nil {
			return fmt.Errorf("older-than: %w", err)
		}
		if horizon > audit.TimeOf(a.now().Add(-24*time.Hour)) {
			return errors.New("older-than: keep at least a day, since evidence arrives late and a seal would shut it out")
		}
		work := func(store *storage.Store) error {
			l := ledger.New(store)
			if !*dryRun {
				if err := a.judge(ctx, l); err != nil {
					return err
				}
			}
			pruning, err := l.Prune(ctx, horizon, *dryRun)
			if err != nil {
				return err
			}
			return a.printPruning(pruning, *dryRun, format)
		}
		if *dryRun {
			return a.withStore(ctx, false, work)
		}
		return a.withExisting(ctx, work)
	}
	return cmd
}

func (a *app) printPruning(p ledger.Pruning, dryRun bool, format *choice) error {
	if format.json() {
		return reports.WriteJSON(a.stdout, p)
	}
	text := "Sealed %d resources: dropped %d pieces of evidence and %d entries of noise, and kept %d entries.\n"
	if dryRun {
		text = "Would seal %d resources: drop %d pieces of evidence and %d entries of noise, and keep %d entries.\n"
	}
	text = fmt.Sprintf(text, p.Histories, p.Evidence, p.EntriesDropped, p.EntriesKept)
	if p.Held > 0 {
		text += fmt.Sprintf("%d resources keep older evidence, since a later read may still settle it.\n", p.Held)
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}
