package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"aksdrift/collector/export"
	"aksdrift/model"
	"aksdrift/storage"
)

func newExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the store as JSON lines that import reads",
		Long: `Write all evidence, pruned history, coverage, acknowledgements and the record of what was notified as versioned
JSON lines. Importing them into a store of either dialect gives the same timeline.`,
		Example: "  aksdrift export --db old.db | aksdrift import --db postgres://aksdrift@db/aksdrift -",
		Args:    needs(0, 0),
	}
	output := cmd.Flags().String("output", "", "write to this `FILE` in place of standard output; one ending in .gz is compressed")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withStore(cmd.Context(), false, func(store *storage.Store) error {
			return a.writeTo(*output, func(w io.Writer) error {
				return writeExport(cmd.Context(), store, w, strings.HasSuffix(*output, ".gz"))
			})
		})
	}
	return cmd
}

func writeExport(ctx context.Context, store *storage.Store, w io.Writer, compress bool) error {
	buffered := bufio.NewWriter(w)
	out, finish := io.Writer(buffered), func() error { return nil }
	if compress {
		packed := gzip.NewWriter(buffered)
		out, finish = packed, packed.Close
	}
	if err := store.Export(ctx, func(batch model.Batch) error { return export.Write(out, batch) }); err != nil {
		return err
	}
	if err := finish(); err != nil {
		return err
	}
	return buffered.Flush()
}
