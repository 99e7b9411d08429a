package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"aksdrift/audit"
	"aksdrift/internal/notify"
	"aksdrift/internal/query"
	"aksdrift/storage"
)

const webhookVariable = "AKSDRIFT_WEBHOOK_URL"

// webhookIf returns the webhook in the environment if --notify wants one, and else nil.
func webhookIf(wanted bool) (*notify.Webhook, error) {
	if !wanted {
		return nil, nil
	}
	if os.Getenv(webhookVariable) == "" {
		return nil, errors.New("--notify needs the webhook's URL in " + webhookVariable)
	}
	webhook, err := notify.New(os.Getenv(webhookVariable))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", webhookVariable, err)
	}
	return webhook, nil
}

// noticeWindow is the period in which a scheduled run looks for findings.
const noticeWindow = 7 * 24 * time.Hour

// postNewFindings posts each finding once, after a collection has been judged. The first call on a store posts
// none, since what a backfill finds is not news. A failed post is tried again by the next run.
func (a *app) postNewFindings(ctx context.Context, store *storage.Store, webhook *notify.Webhook) error {
	reader, err := a.reader(store, "")
	if err != nil {
		return err
	}
	report, err := reader.Report(ctx, query.Scope{Period: audit.Interval{From: audit.TimeOf(a.now().Add(-noticeWindow)), To: storage.End}})
	if err != nil {
		return err
	}
	noticed, primed, err := store.Noticed(ctx)
	if err != nil {
		return err
	}
	// A finding that grows more severe is news again, and so is one that returns after it had left the window.
	key := func(f audit.Finding) string { return f.ID + " " + string(f.Severity) }
	var current []string
	for _, f := range report.Findings {
		current = append(current, key(f))
	}
	report.Findings = slices.DeleteFunc(report.Findings, func(f audit.Finding) bool { return noticed[key(f)] })
	if primed && len(report.Findings) > 0 {
		title, paragraphs := report.Digest(false)
		if err := webhook.Post(ctx, notify.Digest{Title: title, Paragraphs: paragraphs}); err != nil {
			return err
		}
	}
	return store.SetNoticed(ctx, current)
}
