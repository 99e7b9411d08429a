package azure

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"aksdrift/collector/internal/decode"
)

// Error is an answer from Azure other than success.
type Error struct {
	Status     int
	Code, Text string
	// Scope is what the request was about, and Action the permission that it needs there.
	Scope, Action string
}

func (e *Error) Error() string {
	answer := fmt.Sprintf("Azure answered %d %s", e.Status, http.StatusText(e.Status))
	if e.Text != "" {
		answer += ": " + e.Text
	}
	if e.Status == http.StatusForbidden {
		return fmt.Sprintf("the Reader role (%s) is missing on %s; %s", e.Action, e.Scope, answer)
	}
	return answer
}

// Forbidden reports whether err is a refusal for want of a role.
func Forbidden(err error) bool { return answered(err).Status == http.StatusForbidden }

// Gone reports whether err proves that a resource does not exist. A 404 for a subscription or a route does not.
func Gone(err error) bool {
	answer := answered(err)
	return answer.Status == http.StatusNotFound &&
		slices.Contains([]string{"ResourceNotFound", "NotFound", "ResourceGroupNotFound"}, answer.Code)
}

func answered(err error) Error {
	if answer := (*Error)(nil); errors.As(err, &answer) {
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
		return &Error{response.StatusCode, response.ErrorCode, decode.ErrorText(body), scope, action}
	case errors.As(err, &unreachable):
		return fmt.Errorf("no answer from Azure: %w", unreachable.Err)
	}
	return err
}
