package decode

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// maxIdentifier bounds IDs and names, far above what Azure allows and below what a database can index.
const maxIdentifier = 2000

func (d *Decoder) event(source model.Source, when field) Item {
	r := &d.row
	item := d.place(model.FeedFileEvents, r.resource(), when)
	item.Source = source
	operation := r.operation(item.Resource)
	item.Err = cmp.Or(item.Err, r.incomplete(item.Resource, operation))
	if item.Err == nil && source == model.FromCSV {
		item.Err = r.untranslatable(item.Resource, operation)
	}
	if item.Err != nil {
		return item
	}
	kind, kept := kindOf(item.Resource, operation)
	if !kept {
		item.Signals = r.signals(item.Resource, operation)
		return item
	}
	event := &model.Event{
		Source: source, Resource: item.Resource, Operation: operation, Status: r.status(), Code: r.code(),
		Correlation: r.correlation(), Caller: r.caller(), CallerAddress: r.callerAddress(), APIVersion: r.requestedVersion(),
	}
	if event.Status == model.Refused {
		event.Message = r.failure()
	}
	if event.Message == "" && kind == model.KindContext {
		event.Message = brief(r.healthTitle())
	}
	event.Detail = r.detail(kind, item.Resource, operation)
	// The bodies of the tags API are no documents of their target.
	if kind == model.KindWrite && !arm.WritesTags(operation) {
		event.Request, event.Response = d.body(item.Resource, requestBody), d.body(item.Resource, responseBody)
		item.Warning = cmp.Or(r.warning(event.Status), item.Warning)
	}
	item.Event = event
	return item
}

type classification struct {
	kind model.Kind
	kept bool
}

var classifications, _ = lru.New[[2]string, classification](20000) // Only a size below 1 is an error.

// kindOf remembers the answers of model.KindOf, since few pairs make up most of a log.
func kindOf(resource, operation string) (model.Kind, bool) {
	key := [2]string{resource, operation}
	class, known := classifications.Get(key)
	if !known {
		class.kind, class.kept = model.KindOf(resource, operation)
		classifications.Add(key, class)
	}
	return class.kind, class.kept
}

func (d *Decoder) body(resource string, f field) *diffing.Body {
	switch v := d.row.values[f]; {
	case v.quoted:
		return d.Cleaner.CleanQuoted(resource, v.data)
	case v.data != nil:
		return d.Cleaner.Clean(resource, v.data)
	case d.row.cutBody == f:
		return diffing.NewBody(nil, diffing.Truncated, d.row.cutSize)
	}
	return nil
}

// incomplete objects to a row that may tell of an audited resource and does not say enough to be placed.
func (r *row) incomplete(resource, operation string) error {
	if resource != "" {
		if operation == "" && !r.has(operationName) && !r.has(operationValue) {
			return errors.New("the row names no operation")
		}
		return nil
	}
	subject := strings.ToLower(cmp.Or(operation, r.text(resourceType)+"/"))
	if subject == "/" && !r.has(operationName) {
		return errors.New("the row names no operation and no resource")
	}
	if slices.ContainsFunc(diffing.Types(), func(name string) bool { return strings.HasPrefix(subject, name+"/") }) {
		return errors.New("the row names no resource ID")
	}
	return nil
}

func (r *row) warning(status model.Status) string {
	switch word := r.label(statusValue, statusName); {
	case r.flattened:
		return "PowerShell left the bodies out: export again with ConvertTo-Json -Depth 10"
	case status == "" && word != "":
		return fmt.Sprintf("the status %q is not known, so its rows cannot end a write: export in English", word)
	}
	return ""
}

// label is text for names and IDs, which are bounded.
func (r *row) label(fields ...field) string { return clip(r.text(fields...), maxIdentifier/4) }

func (r *row) resource() string {
	id := r.mostReadable(arm.Is, resourceID, lowerResourceID, resourceOrState, resourceEntity, resourceScope)
	if id == "" {
		if before, _, found := strings.Cut(r.text(eventID), "/events/"); found && arm.Is(before) {
			id = before
		}
	}
	id = strings.TrimSuffix(id, "/")
	// The first row of a write through the tags API names TARGET/providers/Microsoft.Resources/tags/default.
	const tagsSuffix = "/providers/" + arm.TypeTags + "/default"
	if target := len(id) - len(tagsSuffix); target > 0 && strings.EqualFold(id[target:], tagsSuffix) {
		return id[:target]
	}
	return id
}

// mostReadable returns the first of fields that is valid, in the spelling of the first that has it in mixed case.
func (r *row) mostReadable(valid func(string) bool, fields ...field) string {
	first := ""
	for _, f := range fields {
		text := r.text(f)
		if !valid(text) || first != "" && !strings.EqualFold(first, text) {
			continue
		}
		if mixedCase(text) {
			return text
		}
		first = cmp.Or(first, text)
	}
	return first
}

// mixedCase looks for the capitals and the small letters that Azure's own part of any ID or operation has.
func mixedCase(text string) bool {
	return strings.ContainsAny(text, "MNCGRS") && strings.ContainsAny(text, "aeiou")
}

func (r *row) correlation() string {
	if id := r.label(correlation); strings.Trim(id, "0-") != "" {
		return strings.ToLower(id)
	}
	return ""
}

var callerTypes = map[string]string{"user": "user", "app": "app", "serviceprincipal": "app"}

func (r *row) caller() model.Caller {
	return model.Caller{
		ID:       r.label(caller, claimUPN, claimEmail, claimName, claimObject, claimService),
		AppID:    r.label(claimApp),
		Type:     callerTypes[strings.ToLower(r.text(claimType, principalType))],
		Identity: r.label(claimIdentity),
	}
}

// callerAddress returns where the request came from or, failing that, where its caller signed in.
func (r *row) callerAddress() string {
	for _, f := range []field{callerAddress, claimAddress} {
		if _, err := netip.ParseAddr(r.text(f)); err == nil {
			return r.label(f)
		}
	}
	return ""
}

func (r *row) requestedVersion() string {
	_, query, found := strings.Cut(r.text(requestURL), "?")
	if !found {
		return ""
	}
	parameters, _ := url.ParseQuery(strings.ToLower(query)) // it returns the parameters that it can read
	return strings.Clone(clip(model.ValidText(parameters.Get("api-version")), len("2006-01-02-privatepreview")))
}

// healthTitle goes by the status, since Azure keeps an outage's title on the row which says that it is over.
func (r *row) healthTitle() string {
	title := r.text(title)
	if !strings.EqualFold(r.text(healthStatus), "Available") || strings.EqualFold(title, "Available") {
		return title
	}
	return strings.TrimSuffix("Now available, after: "+title, ", after: ")
}
