// Package notify posts a digest to a Slack webhook or a Teams workflow. The URL is a secret, and appears in no error.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Webhook is where digests go.
type Webhook struct {
	address *url.URL
	client  *http.Client
}

// New checks a webhook's URL. One with a sig parameter, as a Teams workflow has, gets an Adaptive Card; any other
// gets Slack's blocks.
func New(address string) (*Webhook, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" {
		return nil, errors.New("the webhook's address is no URL")
	}
	if ip, _ := netip.ParseAddr(parsed.Hostname()); parsed.Scheme != "https" && (parsed.Scheme != "http" || !ip.IsLoopback()) {
		return nil, errors.New("the webhook's URL must begin with https://")
	}
	if strings.HasSuffix(parsed.Hostname(), ".webhook.office.com") {
		return nil, errors.New("the webhook is a Teams connector, which Microsoft has retired; use a Teams workflow")
	}
	// A redirect would turn the POST into a GET that succeeds and posts nothing.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{parsed, &http.Client{Timeout: 30 * time.Second, CheckRedirect: stay}}, nil
}

const (
	attempts    = 4
	longestWait = time.Minute
)

// Post sends a digest, and waits out throttling.
func (w *Webhook) Post(ctx context.Context, d Digest) error {
	message := d.slack()
	if w.address.Query().Has("sig") {
		message = d.teams()
	}
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		status, wait, err := w.send(ctx, body)
		switch {
		case err != nil:
			return fmt.Errorf("the webhook could not be reached: %w", err)
		case status/100 == 2:
			return nil
		case status != http.StatusTooManyRequests && status/100 != 5 || attempt == attempts || wait > longestWait:
			return fmt.Errorf("the webhook answered %d %s", status, http.StatusText(status))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

func (w *Webhook) send(ctx context.Context, body []byte) (status int, wait time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.String(), bytes.NewReader(body))
	if err != nil {
		return 0, 0, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := w.client.Do(request)
	if err != nil {
		return 0, 0, withoutURL(err)
	}
	defer response.Body.Close()
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err != nil {
		seconds = 1
	}
	return response.StatusCode, time.Duration(seconds) * time.Second, nil
}

// withoutURL drops the wrapper in which net/http quotes the URL.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
