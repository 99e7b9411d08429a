package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"aksdrift/model"
	"aksdrift/reports/notify"
)

const (
	webhookVariable      = "AKSDRIFT_WEBHOOK_URL"
	alertmanagerVariable = "AKSDRIFT_ALERTMANAGER_URL"
)

type notifyFlags struct {
	on    bool
	least *choice
}

func addNotify(cmd *cobra.Command, usage string) *notifyFlags {
	f := &notifyFlags{least: addChoice(cmd, "notify-severity", "info", "the lowest severity that --notify posts", severities...)}
	cmd.Flags().BoolVar(&f.on, "notify", false, usage+" ("+webhookVariable+", "+alertmanagerVariable+")")
	return f
}

// notifier returns the receivers in the environment if --notify wants them, and else nil.
func (a *app) notifier(cmd *cobra.Command, f *notifyFlags) (n *notify.Notifier, err error) {
	if !f.on {
		a.warnUnused(cmd, "without --notify", "notify-severity")
		return nil, nil
	}
	n = &notify.Notifier{Least: model.Severity(f.least.value)}
	if address := os.Getenv(webhookVariable); address != "" {
		if n.Webhook, err = notify.New(address); err != nil {
			return nil, fmt.Errorf("%s: %w", webhookVariable, err)
		}
	}
	if address := os.Getenv(alertmanagerVariable); address != "" {
		if n.Alertmanager, err = notify.NewAlertmanager(address); err != nil {
			return nil, fmt.Errorf("%s: %w", alertmanagerVariable, err)
		}
	}
	if n.Webhook == nil && n.Alertmanager == nil {
		return nil, fmt.Errorf("--notify needs a URL in %s or %s", webhookVariable, alertmanagerVariable)
	}
	return n, nil
}
