package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"aksdrift/model"
)

// version is set when a release is built.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version",
		Args:  needs(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "aksdrift %s (rules %d, %s, %s/%s)\n",
				buildVersion(), model.Rules, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
