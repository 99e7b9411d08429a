package azure

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// clock tells Azure's time from this machine's and the Date headers of answers. A header has whole seconds, so each
// only bounds how far Azure is ahead: 10:00:08, asked for at 10:00:00.2 and received at 10:00:00.3, means 7.7 to 8.8 seconds.
type clock struct {
	local func() time.Time

	mu          sync.Mutex
	least, most time.Duration
	// date is the last header.
	date time.Time
}

// Do implements policy.Policy.
func (c *clock) Do(request *policy.Request) (*http.Response, error) {
	sent := c.local()
	response, err := request.Next()
	if err != nil {
		return response, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.narrow(date, date.Sub(c.local()), date.Add(time.Second).Sub(sent))
	}
	return response, nil
}

func (c *clock) narrow(date time.Time, least, most time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Bounds that contradict the earlier ones mean that a clock was set.
	if !c.date.IsZero() && least <= c.most && most >= c.least {
		least, most = max(least, c.least), min(most, c.most)
	}
	c.date, c.least, c.most = date, least, most
}

func (c *clock) lastDate() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.date
}

// Ahead returns how far Azure's clock is ahead of this machine's, which is 0 unless the answers so far prove a
// difference. It errs late: a read that lags is common, but one dated before a write that it shows makes that a no-op.
func (c *Client) Ahead() time.Duration {
	c.clock.mu.Lock()
	defer c.clock.mu.Unlock()
	// Servers renew the header only once a second, so it may be that much older.
	if c.clock.least <= 0 && c.clock.most > -time.Second {
		return 0
	}
	return c.clock.most
}

// Now returns the time by Azure's clock.
func (c *Client) Now() time.Time { return c.clock.local().Add(c.Ahead()) }

// SetClock asks Resource Manager the time until its second turns, which tells the fraction that the header lacks.
// A refusal has the header too, and any other failure is left for the readings to meet and name.
func (c *Client) SetClock(ctx context.Context) {
	const pause, mostAsks, patience = 100 * time.Millisecond, 12, 10 * time.Second
	ctx, cancel := context.WithTimeout(policy.WithRetryOptions(ctx, policy.RetryOptions{MaxRetries: -1}), patience)
	defer cancel()
	ask := func() time.Time {
		_, _ = c.Get(ctx, "/tenants", "2022-12-01")
		return c.clock.lastDate()
	}
	first := ask()
	for range mostAsks {
		if first.IsZero() || c.sleep(ctx, pause) != nil || !ask().Equal(first) {
			return
		}
	}
}
