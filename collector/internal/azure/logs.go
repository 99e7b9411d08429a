package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/monitor/query/azlogs"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/monitor/armmonitor"

	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/model"
)

// ErrPartial marks an answer that holds only some of the rows. A shorter window may fit.
var ErrPartial = errors.New("the query gave only some of its rows")

const readLogAction = "Microsoft.Insights/eventtypes/values/read"

// ActivityLog emits the events of a subscription.
func (c *Client) ActivityLog(ctx context.Context, subscription string, w Window, emit frame.Emit) error {
	client, err := armmonitor.NewActivityLogsClient(subscription, c.tokens, &c.queryOptions)
	if err != nil {
		return err
	}
	ctx = policy.WithHTTPHeader(emitting(ctx, emit), http.Header{"Prefer": {"wait=75"}})
	err = drain(ctx, client.NewListPager(activityFilter(w), nil),
		func(page armmonitor.ActivityLogsClientListResponse) *string { return page.NextLink })
	return explain(err, Scope(subscription, w.Group), readLogAction)
}

// Workspace emits the Activity Log rows that a workspace took in during w.
func (c *Client) Workspace(ctx context.Context, workspace string, w Window, emit frame.Emit) error {
	return c.query(ctx, workspace, eventsQuery(w), generatedAround(w.Interval), emit)
}

// LatestRow emits the newest Activity Log row that a workspace has within span, if any.
func (c *Client) LatestRow(ctx context.Context, workspace string, span model.Interval, emit frame.Emit) error {
	return c.query(ctx, workspace, latestQuery, span, emit)
}

// Senders emits a row for each subscription of which a workspace has any within span.
func (c *Client) Senders(ctx context.Context, workspace string, span model.Interval, emit frame.Emit) error {
	return c.query(ctx, workspace, sendersQuery, span, emit)
}

func (c *Client) query(ctx context.Context, workspace, query string, span model.Interval, emit frame.Emit) error {
	// Without the header, a repeated query gets the answer of up to two minutes ago.
	ctx = policy.WithHTTPHeader(emitting(ctx, emit), http.Header{"Cache-Control": {"no-cache"}})
	// azlogs.NewTimeInterval would drop the fractions of a second.
	body := azlogs.QueryBody{Query: &query, Timespan: new(azlogs.TimeInterval(span.From.String() + "/" + span.To.String()))}
	options := &azlogs.QueryWorkspaceOptions{Options: &azlogs.QueryOptions{Wait: new(int(queryWait / time.Second))}}
	result, err := c.logs.QueryWorkspace(ctx, workspace, body, options)
	if err == nil && result.Error != nil {
		return fmt.Errorf("%w: %s", ErrPartial, decode.ErrorText([]byte(result.Error.Error())))
	}
	err = explain(err, "the workspace "+workspace, "Microsoft.OperationalInsights/workspaces/query/AzureActivity/read")
	switch answer := answered(err); {
	case answer.Status == http.StatusNoContent:
		return nil // a workspace that has never held a row
	case answer.hasCode("ResponseSizeError"):
		return fmt.Errorf("%w: %w", ErrPartial, err)
	}
	return err
}
