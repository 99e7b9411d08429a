package azure

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/go-json-experiment/json"

	"aksdrift/collector/internal/frame"
	"aksdrift/collector/kql"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// directory is Microsoft Graph, which the SDK's clouds do not list.
const directory cloud.ServiceName = "microsoftGraph"

var directories = map[*cloud.Configuration]string{
	&cloud.AzurePublic: "https://graph.microsoft.com", &cloud.AzureGovernment: "https://graph.microsoft.us",
	&cloud.AzureChina: "https://microsoftgraph.chinacloudapi.cn",
}

// identitiesQuery selects the user-assigned identities, and the resources with one of their own, that have some IDs.
func identitiesQuery(ids []string) string {
	return fmt.Sprintf(`resources
| where type =~ %s or isnotempty(identity.principalId)
| extend principalId = tostring(coalesce(identity.principalId, properties.principalId)), clientId = tostring(properties.clientId)
| where principalId in~ (%[2]s) or clientId in~ (%[2]s)
| project id, principalId, clientId
| order by id asc`, kql.String(arm.TypeIdentity), strings.Join(lists.Map(ids, kql.String), ", "))
}

// ManagedIdentities names those among some object and application IDs that are managed identities in the subscriptions.
func (c *Client) ManagedIdentities(ctx context.Context, subscriptions, ids []string) (names []model.Name, err error) {
	err = c.queryGraph(ctx, identitiesQuery(ids), subscriptions, "the subscriptions", func(record frame.Record) error {
		var row struct {
			ID          string `json:"id"`
			PrincipalID string `json:"principalId"`
			ClientID    string `json:"clientId"`
		}
		if err := json.Unmarshal(record.Data, &row); err != nil {
			return err
		}
		name := "identity of " + arm.Describe(row.ID)
		if arm.Type(row.ID) == arm.TypeIdentity {
			name = arm.Describe(row.ID)
		}
		for _, id := range lists.NonEmpty([]string{row.PrincipalID, row.ClientID}) {
			names = append(names, model.Name{ID: strings.ToLower(id), Name: name})
		}
		return nil
	})
	return names, err
}

// DirectoryNames asks Microsoft Graph for the applications among some object IDs.
func (c *Client) DirectoryNames(ctx context.Context, ids []string) ([]model.Name, error) {
	service := c.services[directory]
	signIn := runtime.NewBearerTokenPolicy(c.tokens, []string{service.Audience + "/.default"}, nil)
	pipeline := runtime.NewPipeline("aksdrift", "v1.0.0", runtime.PipelineOptions{PerRetry: []policy.Policy{signIn}},
		&c.directoryOptions)
	request, err := runtime.NewRequest(ctx, http.MethodPost, service.Endpoint+"/v1.0/directoryObjects/getByIds")
	if err != nil {
		return nil, err
	}
	if err := runtime.MarshalAsJSON(request, map[string][]string{"ids": ids, "types": {"servicePrincipal"}}); err != nil {
		return nil, err
	}
	response, err := pipeline.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %s, and needs the permission Directory.Read.All", response.Status)
	}
	var answer struct {
		Value []struct{ ID, AppID, DisplayName string }
	}
	err = runtime.UnmarshalAsJSON(response, &answer)
	var names []model.Name
	for _, found := range answer.Value {
		for _, id := range lists.Filter([]string{found.ID, found.AppID}, func(id string) bool {
			return id != "" && found.DisplayName != ""
		}) {
			names = append(names, model.Name{ID: strings.ToLower(id), Name: "application " + found.DisplayName})
		}
	}
	return names, err
}
