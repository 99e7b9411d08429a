package azure

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/monitor/query/azlogs"
	"github.com/golang-jwt/jwt/v5"
)

const (
	tokenMargin = 5 * time.Minute
	// SignInTimeout replaces the 10 seconds that azidentity gives the Azure CLI, which can take longer to start.
	SignInTimeout = 2 * time.Minute
)

// tokenCache lets all clients share a token. Without it, each would start the Azure CLI for its own.
type tokenCache struct {
	source azcore.TokenCredential
	mu     sync.Mutex
	tokens map[string]azcore.AccessToken
}

func newTokenCache(source azcore.TokenCredential) *tokenCache {
	return &tokenCache{source: source, tokens: map[string]azcore.AccessToken{}}
}

// GetToken implements azcore.TokenCredential.
func (c *tokenCache) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := request.TenantID + " " + strings.Join(request.Scopes, " ")
	// Claims mean that Azure has refused the token at hand.
	if token := c.tokens[key]; request.Claims == "" && time.Until(token.ExpiresOn) > tokenMargin {
		return token, nil
	}
	ctx, cancel := context.WithTimeout(ctx, SignInTimeout)
	defer cancel()
	token, err := c.source.GetToken(ctx, request)
	if err != nil {
		return token, fmt.Errorf("signing in to Azure: %w", err)
	}
	c.tokens[key] = token
	return token, nil
}

// Principal is who signed in, as far as the token tells.
type Principal struct {
	Name, ObjectID string
}

// SignIn gets a token for the query API if forLogs is set, and otherwise for Resource Manager.
func (c *Client) SignIn(ctx context.Context, forLogs bool) (Principal, error) {
	service := c.services[cloud.ResourceManager]
	if forLogs {
		service = c.services[azlogs.ServiceName]
	}
	request := policy.TokenRequestOptions{Scopes: []string{service.Audience + "/.default"}, EnableCAE: true}
	token, err := c.tokens.GetToken(ctx, request)
	if err != nil {
		return Principal{}, err
	}
	var claims struct {
		jwt.RegisteredClaims
		UPN string `json:"upn"`
		OID string `json:"oid"`
	}
	// The claims only word advice, so they need no check, and a token that hides them does no harm.
	_, _, _ = jwt.NewParser().ParseUnverified(token.Token, &claims)
	return Principal{Name: cmp.Or(claims.UPN, claims.OID), ObjectID: claims.OID}, nil
}
