// Package notify posts findings to a Slack webhook, a Teams workflow or an Alertmanager. Their URLs are secrets, and
// appear in no error.
package notify

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/storage"
)

// Notifier posts to the receivers that it has, which may be nil.
type Notifier struct {
	Webhook      *Webhook
	Alertmanager *Alertmanager
	// Least is the lowest severity that is posted.
	Least model.Severity
}

func (n Notifier) severeEnough(f model.Finding) bool { return f.Severity.Rank() >= n.Least.Rank() }

// Report posts a whole report, whatever was posted before: a digest to the webhook, and its findings as alerts.
func (n Notifier) Report(ctx context.Context, report reports.Report, now time.Time) error {
	var failures []error
	shown := lists.Filter(report.Findings, n.severeEnough)
	if n.Webhook != nil {
		title, paragraphs := report.Only(shown).Digest(true)
		failures = append(failures, n.Webhook.Post(ctx, Digest{title, paragraphs}))
	}
	if n.Alertmanager != nil {
		failures = append(failures, n.Alertmanager.postAlerts(ctx, lists.Map(shown, func(f model.Finding) alert {
			if f.NeedsAttention() {
				return alertOf(f, now)
			}
			return alertOf(f, now).endedAt(now)
		})))
	}
	return errors.Join(failures...)
}

// A finding that grows more severe is news again, so its severity is part of its notice's key.
func webhookKey(f model.Finding) string { return f.ID + " " + string(f.Severity) }

const alertPrefix = "alertmanager "

func alertKey(f model.Finding) string { return alertPrefix + webhookKey(f) }

// News posts the findings that have not been posted, and resolves the alerts of those that are fixed. The first call on a
// store posts none, since what a backfill finds is not news; nor is what new rules find in old evidence. A failed post is
// tried again by the next call.
func (n Notifier) News(ctx context.Context, store *storage.Store, report reports.Report, now time.Time) error {
	notices, err := store.Notices(ctx)
	if err != nil {
		return err
	}
	if notices.OldUntil != model.Beginning {
		if err := store.PassOver(ctx, oldNotices(report.Findings, notices, model.TimeOf(now))); err != nil {
			return err
		}
		if notices, err = store.Notices(ctx); err != nil {
			return err
		}
	}
	var failures []error
	if n.Webhook != nil {
		failures = append(failures, n.postNews(ctx, store, report, model.TimeOf(now)))
	}
	if n.Alertmanager != nil {
		failures = append(failures, n.updateAlerts(ctx, store, report.Findings, notices.ByKey, now))
	}
	return errors.Join(failures...)
}

func oldNotices(findings []model.Finding, notices storage.Notices, now model.Time) []model.Notice {
	var old []model.Notice
	for _, f := range findings {
		for _, key := range []string{webhookKey(f), alertKey(f)} {
			if earlier := notices.ByKey[key]; f.LastSeen <= notices.OldUntil && earlier.Data == "" {
				old = append(old, model.Notice{Key: key, Time: max(now, f.FirstSeen)})
			}
		}
	}
	return old
}

// claimLife is longer than any post takes. After it, a claim is taken to be that of a run that was killed.
const claimLife = 15 * time.Minute

// postNews claims each finding in the store first, so that of two collectors only one posts it.
func (n Notifier) postNews(ctx context.Context, store *storage.Store, report reports.Report, now model.Time) error {
	wanted := lists.Filter(report.Findings, func(f model.Finding) bool { return n.severeEnough(f) && f.Acknowledgement == nil })
	claimed, err := store.ClaimNotices(ctx, lists.Map(wanted, func(f model.Finding) model.Notice {
		return model.Notice{Key: webhookKey(f), Time: f.FirstSeen}
	}), now, now.Add(claimLife))
	if err != nil || len(claimed) == 0 {
		return err
	}
	news := lists.Filter(wanted, func(f model.Finding) bool { return slices.Contains(claimed, webhookKey(f)) })
	title, paragraphs := report.Only(news).Digest(false)
	err = n.Webhook.Post(ctx, Digest{title, paragraphs})
	ctx = context.WithoutCancel(ctx) // What became of the post is recorded even after a signal.
	if err != nil {
		return errors.Join(err, store.ReleaseNotices(ctx, claimed))
	}
	return store.SaveNotices(ctx, lists.Map(news, func(f model.Finding) model.Notice {
		return model.Notice{Key: webhookKey(f), Time: max(now, f.FirstSeen)}
	}))
}

// resolved is the data of an alert's notice once it has ended. While it fires, the data is the alert; for a finding that
// was passed over there is none.
const resolved = "resolved"

// updateAlerts sends every open finding on every run, as Alertmanager expects. It makes one alert of them, whoever sends.
func (n Notifier) updateAlerts(
	ctx context.Context, store *storage.Store, findings []model.Finding, notices map[string]model.Notice, now time.Time,
) error {
	var alerts []alert
	var changed []model.Notice
	open := map[string]bool{}
	for _, f := range lists.Filter(findings, model.Finding.NeedsAttention) {
		key := alertKey(f)
		open[key] = true
		notice, noticed := notices[key]
		if passedOver := noticed && notice.Data == "" && f.FirstSeen <= notice.Time; passedOver || !n.severeEnough(f) {
			continue
		}
		a := alertOf(f, now)
		alerts = append(alerts, a)
		if notice.Data == "" || notice.Data == resolved {
			data, err := json.Marshal(a)
			if err != nil {
				return err
			}
			changed = append(changed, model.Notice{Key: key, Time: model.TimeOf(now), Data: string(data)})
		}
	}
	for _, key := range lists.SortedKeys(notices) {
		var a alert
		if strings.HasPrefix(key, alertPrefix) && !open[key] && json.Unmarshal([]byte(notices[key].Data), &a) == nil {
			alerts = append(alerts, a.endedAt(now))
			changed = append(changed, model.Notice{Key: key, Time: model.TimeOf(now), Data: resolved})
		}
	}
	if err := n.Alertmanager.postAlerts(ctx, alerts); err != nil {
		return err
	}
	return store.SaveNotices(ctx, changed)
}
