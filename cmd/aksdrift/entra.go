package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"aksdrift/collector"
)

// postgresClouds tell a server's cloud by the end of its name. The last fits any.
var postgresClouds = []struct {
	suffix, audience string
	cloud            cloud.Configuration
}{
	{".usgovcloudapi.net", "https://ossrdbms-aad.database.usgovcloudapi.net", cloud.AzureGovernment},
	{".chinacloudapi.cn", "https://ossrdbms-aad.database.chinacloudapi.cn", cloud.AzureChina},
	{"", "https://ossrdbms-aad.database.windows.net", cloud.AzurePublic},
}

// entraPassword returns a source of tokens that Azure Database for PostgreSQL takes as passwords.
func entraPassword(location string) (func(context.Context) (string, error), error) {
	address, err := url.Parse(location)
	if err != nil || !strings.HasPrefix(address.Scheme, "postgres") {
		return nil, errors.New("--db-entra needs a postgres:// URL in --db")
	}
	home := postgresClouds[0]
	for i := 1; !strings.HasSuffix(address.Hostname(), home.suffix); i++ {
		home = postgresClouds[i]
	}
	options := azidentity.DefaultAzureCredentialOptions{ClientOptions: azcore.ClientOptions{Cloud: home.cloud}}
	credential, err := azidentity.NewDefaultAzureCredential(&options)
	if err != nil {
		return nil, fmt.Errorf("sign in for the database: %w", err)
	}
	return tokensFrom(credential, home.audience), nil
}

func tokensFrom(credential azcore.TokenCredential, audience string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, collector.SignInTimeout)
		defer cancel()
		token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}})
		return token.Token, err
	}
}
