package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"aksdrift/reports"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.allowed, c.value) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	return nil
}

func addChoice(cmd *cobra.Command, name, value, usage string, allowed ...string) *choice {
	c := &choice{value, allowed}
	cmd.Flags().Var(c, name, usage)
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

// addFormat offers text, JSON and any more formats given.
func addFormat(cmd *cobra.Command, more ...string) *choice {
	return addChoice(cmd, "format", "text", "how to write the result", append([]string{"text", "json"}, more...)...)
}

func (c *choice) json() bool { return c.value == string(reports.JSON) }

// terminalWidth returns the width of the terminal that w is, and false if it is none.
func terminalWidth(w io.Writer) (int, bool) {
	file, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

// print writes a view to standard output.
func (a *app) print(view reports.View, format *choice) error { return a.render(a.stdout, view, format) }

func (a *app) render(w io.Writer, view reports.View, format *choice) error {
	const narrowest, widest = 40, 120
	width, terminal := terminalWidth(w)
	columns, _ := strconv.Atoi(os.Getenv("COLUMNS")) // Anything else is no wish.
	return reports.Write(w, view, reports.Options{
		Format: reports.Format(format.value), Zone: a.zone, Width: max(cmp.Or(columns, min(width, widest), 80), narrowest),
		Colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	})
}

// writeTo gives write standard output, or else a file that takes the place of path only once it is whole.
func (a *app) writeTo(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.stdout)
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// A device, pipe or link must be written through, and not replaced.
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d", filepath.Base(path), os.Getpid()))
	file, err := os.Create(partial)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial)
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
