package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"aksdrift/audit"
	"aksdrift/storage"
)

func newExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the store as JSON lines that import reads",
		Long: `Write all evidence, seals and coverage as versioned JSON lines. Importing them into a store of either
dialect gives the same timeline.`,
		Example: "  aksdrift export --db old.db | aksdrift import --db postgres://aksdrift@db/aksdrift -",
		Args:    needs(0, 0),
	}
	output := cmd.Flags().String("output", "", "write to this `FILE` in place of standard output; one ending in .gz is compressed")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withStore(cmd.Context(), false, func(store *storage.Store) error {
			return a.writeTo(*output, func(w io.Writer) error {
				buffered := bufio.NewWriter(w)
				export := func(w io.Writer) error {
					return store.Export(cmd.Context(), func(batch audit.Batch) error { return batch.WriteArchive(w) })
				}
				if !strings.HasSuffix(*output, ".gz") {
					return cmp.Or(export(buffered), buffered.Flush())
				}
				packed := gzip.NewWriter(buffered)
				return cmp.Or(export(packed), packed.Close(), buffered.Flush())
			})
		})
	}
	return cmd
}
