package azure

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"aksdrift/collector/internal/decode"
	"aksdrift/internal/arm"
)

// Error is an answer from Azure other than success.
type Error struct {
	Status     int
	Code, Text string
	// Scope is what the request was about, and Action the permission that it needs there.
	Scope, Action string
	// body is the whole answer, whose details hold further codes.
	body string
}

// notRoles has advice for the codes of a 403 that no role would fix, in the order in which they are looked for.
var notRoles = []struct{ code, advice string }{
	{"PrivateLinkValidationFailedError", privateAdvice},
	{"NspValidationFailedError", privateAdvice},
	{"InvalidAuthenticationTokenAudience", audienceAdvice},
	{"InvalidTokenError", audienceAdvice},
	{"InvalidAuthenticationTokenTenant", "the sign-in is to another tenant: set AZURE_TENANT_ID, or run az login --tenant"},
	{"DenyAssignmentAuthorizationFailed", "a deny assignment forbids this whatever the role: ask its owner to exclude the caller"},
}

const (
	privateAdvice = "it takes queries only from its private network: run aksdrift inside that network, or allow public queries"
	// The token's audience follows --cloud, and not the endpoint.
	audienceAdvice = "the token is for another cloud or service: check --cloud, --arm-endpoint and --logs-endpoint"
)

func (e *Error) Error() string {
	answer := fmt.Sprintf("Azure answered %d %s", e.Status, http.StatusText(e.Status))
	if e.Text != "" {
		answer += ": " + e.Text
	}
	switch {
	case e.advice() != "":
		return fmt.Sprintf("%s cannot be read, since %s; %s", e.Scope, e.advice(), answer)
	case e.Status == http.StatusForbidden:
		return fmt.Sprintf("the Reader role (%s) is missing on %s; %s", e.Action, e.Scope, answer)
	}
	return answer
}

// hasCode looks for a code at any depth of the answer, since services wrap the telling one in general ones.
func (e Error) hasCode(code string) bool {
	return e.Code == code || strings.Contains(e.body, `"`+code+`"`)
}

func (e Error) advice() string {
	for _, refusal := range notRoles {
		if e.hasCode(refusal.code) {
			return refusal.advice
		}
	}
	return ""
}

// Forbidden reports whether err is a refusal for want of a role.
func Forbidden(err error) bool {
	answer := answered(err)
	return answer.Status == http.StatusForbidden && answer.advice() == ""
}

// TimedOut reports whether err says that a query took too long. A shorter window may not.
func TimedOut(err error) bool { return answered(err).Status == http.StatusGatewayTimeout }

// Gone reports whether err proves that a resource of a type does not exist. A 404 for a subscription or a route does not.
func Gone(err error, t *arm.ResourceType) bool {
	answer := answered(err)
	codes := []string{"ResourceNotFound", "NotFound", "ParentResourceNotFound", "ResourceGroupNotFound", t.Read.NotFound}
	return answer.Status == http.StatusNotFound && answer.Code != "" && slices.Contains(codes, answer.Code)
}

func answered(err error) Error {
	if answer, ok := errors.AsType[*Error](err); ok {
		return *answer
	}
	return Error{}
}

// explain words the SDK's errors, which quote whole requests and answers, in one line.
func explain(err error, scope, action string) error {
	var response *azcore.ResponseError
	var unreachable *url.Error
	switch {
	case errors.As(err, &response):
		body, _ := runtime.Payload(response.RawResponse) // without a body, the status speaks
		return &Error{
			Status: response.StatusCode, Code: response.ErrorCode, Text: decode.ErrorText(body),
			Scope: scope, Action: action, body: string(body),
		}
	case errors.As(err, &unreachable):
		return fmt.Errorf("no answer from Azure: %w", unreachable.Err)
	}
	return err
}
