package main

import (
	"errors"
	"fmt"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"aksdrift/audit"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/query"
	"aksdrift/storage"
)

func newAckCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ack ID... (--reason TEXT | --undo)",
		Short: "Sign entries or findings off",
		Long: `Acknowledge entries or findings, with who, when and why. They stay in the report, with the reason, and pass
--fail-on. Later evidence of the same kind is a new finding. Acknowledging an entry covers the findings that cite only
acknowledged entries. The beginning of an ID is enough. If any ID is wrong, nothing is stored.`,
		Example: "  aksdrift ack 6e54d78e 1caaca39 --reason 'CHG-1234: planned'\n  aksdrift ack 6e54d78e --undo",
		Args:    needs(1, -1),
	}
	format := addFormat(cmd)
	reason := cmd.Flags().String("reason", "", "why it needs no more attention, as `TEXT`")
	by := cmd.Flags().String("by", "", "the `NAME` of who signs it off (default: your user name on this machine)")
	undo := cmd.Flags().Bool("undo", false, "take the acknowledgements back")
	var priorityFile string
	addPriorityFile(cmd, &priorityFile)
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		ctx := cmd.Context()
		signature := model.Acknowledgement{By: strings.TrimSpace(*by), Time: model.TimeOf(a.now()), Reason: strings.TrimSpace(*reason)}
		if *undo {
			a.warnUnused(cmd, "with --undo", "reason", "by")
		} else if err := completeSignature(&signature); err != nil {
			return err
		}
		reader, err := a.reader(priorityFile)
		if err != nil {
			return err
		}
		return a.withExisting(ctx, func(store *storage.Store) error {
			auditor := audit.New(store)
			if err := a.judge(ctx, auditor); err != nil {
				return err
			}
			reader.Store = store
			subjects, err := reader.Subjects(ctx, ids, *undo)
			if err != nil {
				return err
			}
			done := "Acknowledged"
			if *undo {
				done = "Took back the acknowledgement of"
				err = auditor.Unacknowledge(ctx, acknowledgementsOf(subjects))
			} else {
				subjects = lists.Map(subjects, func(s query.Subject) query.Subject { return s.Signed(signature) })
				err = auditor.Acknowledge(ctx, acknowledgementsOf(subjects))
			}
			if err != nil {
				return err
			}
			return a.printSubjects(done, subjects, format)
		})
	}
	return cmd
}

func completeSignature(signature *model.Acknowledgement) error {
	if signature.Reason == "" {
		return errors.New("ack needs --reason, such as a ticket's number; or --undo")
	}
	if signature.By == "" {
		current, err := user.Current()
		if err != nil {
			return fmt.Errorf("give --by, since your user name is not known: %w", err)
		}
		signature.By = current.Username
	}
	return nil
}

func acknowledgementsOf(subjects []query.Subject) []model.Acknowledgement {
	return lists.Map(subjects, func(s query.Subject) model.Acknowledgement { return s.Acknowledgement })
}

func (a *app) printSubjects(done string, subjects []query.Subject, format *choice) error {
	if format.json() {
		return reports.WriteJSON(a.stdout, map[string][]model.Acknowledgement{"acknowledgements": acknowledgementsOf(subjects)})
	}
	lines := lists.Map(subjects, func(s query.Subject) string {
		return reports.Printable(fmt.Sprintf("%s %s (%s).", done, s.Name, s.Acknowledgement.ID)) + "\n"
	})
	_, err := fmt.Fprint(a.stdout, strings.Join(lines, ""))
	return err
}
