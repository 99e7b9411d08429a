package decode

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/diffing"
	"aksdrift/model"
)

var anySpelling = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Page is what the wrapper of a list of records says about it.
type Page struct {
	// More tells that Azure had more records than the list holds.
	More bool
	// Error is what Azure says went wrong with a query that gave only some of its rows.
	Error string
}

// readPage reads an envelope.
func readPage(envelope []byte) (*Page, error) {
	var page struct {
		NextLink, SkipToken string
		GraphToken          string `json:"$skipToken"`
		ResultTruncated     jsontext.Value
		Count, TotalRecords jsontext.Value
		Error               jsontext.Value
	}
	if err := json.Unmarshal(envelope, &page, anySpelling); err != nil {
		return nil, fmt.Errorf("the object around the records is damaged: %w", syntaxFault(err))
	}
	more := cmp.Or(page.NextLink, page.SkipToken, page.GraphToken) != "" || isTrue(page.ResultTruncated) ||
		page.Count != nil && number(page.Count) < number(page.TotalRecords)
	return &Page{More: more, Error: ErrorText(page.Error)}, nil
}

// ResourceID returns the id of a resource's document, or "".
func ResourceID(state []byte) string {
	var resource struct{ ID string }
	if json.Unmarshal(state, &resource, anySpelling) != nil {
		return ""
	}
	return model.ValidText(resource.ID)
}

// ReadState cleans the document of a resource for a snapshot.
func ReadState(cleaner *diffing.Cleaner, resource string, state []byte) (model.Read, error) {
	body := cleaner.Clean(resource, state)
	switch {
	case body == nil:
		return model.Read{}, fmt.Errorf("the state of %s is empty", resource)
	case body.Fault == diffing.TooLarge:
		return model.Read{}, fmt.Errorf("the state of %s holds more than %d values, which is the limit", resource, diffing.MaxValues)
	case body.Fault != "":
		return model.Read{}, fmt.Errorf("the state of %s cannot be read: %s", resource, body.Fault)
	}
	return model.Read{Resource: resource, Body: body}, nil
}
