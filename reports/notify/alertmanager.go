package notify

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"aksdrift/internal/arm"
	"aksdrift/model"
)

// Alertmanager is a Prometheus Alertmanager, through which any pager can be reached.
type Alertmanager struct{ endpoint }

// NewAlertmanager takes the URL that its pages have. A user and password in it are sent as basic authentication.
func NewAlertmanager(address string) (*Alertmanager, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("the address is no URL like http://alertmanager:9093")
	}
	const route = "/api/v2/alerts"
	parsed.Path = strings.TrimSuffix(strings.TrimSuffix(parsed.Path, "/"), route) + route
	return &Alertmanager{endpoint{"Alertmanager", parsed}}, nil
}

// alert is as Alertmanager's API has it. Alerts with the same labels are one.
type alert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations,omitempty"`
	StartsAt    time.Time         `json:"startsAt"`
	EndsAt      time.Time         `json:"endsAt"`
}

// alertLife is how long an alert fires unless it is sent again. It lets a daily run be a little late.
const alertLife = 26 * time.Hour

func alertOf(f model.Finding, now time.Time) alert {
	return alert{
		Labels: map[string]string{
			"alertname": "AksdriftFinding", "finding": f.ID, "rule": f.Rule, "severity": string(f.Severity),
			"cluster": arm.Name(f.Cluster), "cluster_id": f.Cluster,
		},
		Annotations: map[string]string{
			"summary": f.Rule + " on " + arm.Describe(f.Resource), "description": f.Message.String(),
			"next": f.Next, "resource": f.Resource,
		},
		StartsAt: min(f.FirstSeen, model.TimeOf(now)).UTC(), EndsAt: now.Add(alertLife),
	}
}

func (a alert) endedAt(now time.Time) alert {
	a.EndsAt = now
	return a
}

func (m *Alertmanager) postAlerts(ctx context.Context, alerts []alert) error {
	if len(alerts) == 0 {
		return nil
	}
	return m.post(ctx, alerts)
}
