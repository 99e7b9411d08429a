package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aksdrift/audit/analysis/findings"
	"aksdrift/collector"
	"aksdrift/reports/config"
)

// app is what all commands share: the streams, the clock and the common settings.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	now            func() time.Time

	db, configPath, timezone string
	dbEntra                  bool

	// These are set by configure.
	config config.File
	zone   *time.Location
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.db, "db", "", "a postgres:// `URL` or a SQLite file (default: a file in your data folder)")
	flags.BoolVar(&a.dbEntra, "db-entra", false, "sign in to Azure Database for PostgreSQL with an Entra token")
	flags.StringVar(&a.configPath, "config", "", "a YAML `FILE` of settings and rules")
	flags.StringVar(&a.timezone, "timezone", "UTC", "the `ZONE` of times shown, and of those given without one")
}

// configure gives each setting its flag, or else its variable in the environment, or else its value in the file.
func (a *app) configure(cmd *cobra.Command) error {
	a.configPath = cmp.Or(a.configPath, os.Getenv("AKSDRIFT_CONFIG"))
	if a.configPath != "" {
		text, err := collector.ReadDocument(a.configPath, a.stdin)
		if err != nil {
			return err
		}
		if a.config, err = config.Parse(text, findings.Names()); err != nil {
			return fmt.Errorf("%s: %w", a.configPath, err)
		}
	}
	for name, values := range a.config.Settings() {
		flag := cmd.Flags().Lookup(name)
		if flag == nil || flag.Changed {
			continue
		}
		// The clusters to collect are a setting. Those that a report is on are a question.
		if name == "cluster" && cmd.Flags().Lookup("resource-group") == nil {
			continue
		}
		origin := "AKSDRIFT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		_, list := flag.Value.(pflag.SliceValue)
		switch value := os.Getenv(origin); {
		case value == "":
			origin = a.configPath + ": " + name
		case list:
			values = strings.Split(value, ",")
		default:
			values = []string{value}
		}
		for _, value := range values {
			if err := flag.Value.Set(strings.TrimSpace(value)); err != nil {
				return fmt.Errorf("%s: %w", origin, err)
			}
		}
	}
	var err error
	a.zone, err = config.ParseZone(a.timezone)
	return err
}

// localNow is the present in the zone that the user's times are in.
func (a *app) localNow() time.Time { return a.now().In(a.zone) }

// priorities reads the priority expander's ranks: the flag's file for all clusters, or else those of the config file.
func (a *app) priorities(file string) (map[string]findings.Priorities, error) {
	files := map[string]string{"*": file}
	if file == "" {
		files = map[string]string{}
		for cluster, path := range a.config.PriorityExpanders {
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(a.configPath), path)
			}
			files[cluster] = path
		}
	}
	all := map[string]findings.Priorities{}
	for cluster, path := range files {
		text, err := collector.ReadDocument(path, a.stdin)
		if err != nil {
			return nil, err
		}
		if all[cluster], err = findings.ParsePriorities(text); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return all, nil
}
