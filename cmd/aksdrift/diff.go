package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"aksdrift/collector"
	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/reports"
)

func newDiffCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Compare two saved documents",
		Long: `Compare two saved states of a resource, as Resource Manager or the Azure CLI gives them, and say why each
difference is or is not a change. Without a stated API version, the possible ones are inferred.

Exit status: 0 no change; 1 changed; 2 an error; 3 cannot tell, as a document is cut or masked.`,
		Args: needs(2, 2),
	}
	format := addFormat(cmd)
	versions := [2]*string{
		cmd.Flags().String("before-api-version", "", "the API `VERSION` that BEFORE was read under"),
		cmd.Flags().String("after-api-version", "", "the API `VERSION` that AFTER was read under"),
	}
	raw := cmd.Flags().Bool("raw", false, "show go-cmp's view of every difference, with no rule applied")
	cmd.MarkFlagsMutuallyExclusive("raw", "format")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		a.warnUnused(cmd, "on diff, which reads two files", "db", "db-entra", "timezone")
		documents, err := a.readDocuments(paths, versions)
		var view reports.Diff
		if err == nil {
			view.Result, err = diffing.Compare(documents[0], documents[1])
		}
		unreadable, isUnreadable := errors.AsType[*diffing.UnreadableError](err)
		if isUnreadable && (unreadable.Reason != diffing.Malformed || documents[1].Value().Len() > 0) {
			a.say(err.Error())
			view.Verdict, view.Unknown = model.Unknown, []diffing.Reason{{Reason: unreadable.Reason}}
			if err := a.print(view, format); err != nil {
				return err
			}
			return exitIncomplete
		}
		if err != nil {
			return err
		}
		switch {
		case len(view.Changes) > 0:
			view.Verdict = model.Changed
		case documents[0].HidesOtherSecretsThan(documents[1]):
			a.say("the documents differ in a value that is masked")
			view.Verdict = model.Unknown
		default:
			view.Verdict = model.NoOp
		}
		if *raw {
			err = a.printRaw(documents)
		} else {
			err = a.print(view, format)
		}
		if err != nil {
			return err
		}
		return cmp.Or(exitFound.when(view.Verdict == model.Changed), exitIncomplete.when(view.Verdict == model.Unknown))
	}
	return cmd
}

var apiVersion = regexp.MustCompile(`^\d{4}-\d\d-\d\d(-\w+)?$`)

func (a *app) readDocuments(paths []string, versions [2]*string) (documents [2]diffing.Document, err error) {
	for i, path := range paths {
		if *versions[i] != "" && !apiVersion.MatchString(*versions[i]) {
			return documents, fmt.Errorf("%q is no API version; they are like 2024-01-01 or 2024-03-02-preview", *versions[i])
		}
		data, err := collector.ReadDocument(path, a.stdin)
		if err != nil {
			return documents, err
		}
		if documents[i], err = diffing.ParseDocument(data); err != nil {
			return documents, fmt.Errorf("%s: %w", path, err)
		}
		documents[i].APIVersion = cmp.Or(*versions[i], documents[i].APIVersion)
	}
	if before, after := documents[0].Type(), documents[1].Type(); before != "" && after != "" && before != after {
		return documents, fmt.Errorf("%s is a %s and %s is a %s, which cannot be compared", paths[0], before, paths[1], after)
	}
	return documents, nil
}

func (a *app) printRaw(documents [2]diffing.Document) error {
	var trees [2]any
	for i, document := range documents {
		decoder := json.NewDecoder(strings.NewReader(document.Value().String()))
		decoder.UseNumber()
		if err := decoder.Decode(&trees[i]); err != nil {
			return err
		}
	}
	for line := range strings.Lines(gocmp.Diff(trees[0], trees[1])) {
		text := strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")
		if _, err := fmt.Fprintln(a.stdout, reports.Printable(text)); err != nil {
			return err
		}
	}
	return nil
}
