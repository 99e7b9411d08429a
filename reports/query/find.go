package query

import (
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/reports"
	"aksdrift/storage"
)

var entryID = regexp.MustCompile(`^[0-9a-f]{8,16}$`)

// wordsFor returns the text to find, and what else stands for it in entries: the ID of an actor whom the user has named
// so, the ID that an entry has now, and the names that Azure has for a Service or for an address's Service.
func (q *reading) wordsFor(ctx context.Context, text string) ([]string, error) {
	words := []string{strings.ToLower(text)}
	for id, name := range q.Opinions.Actors {
		if contains(name, text) {
			words = append(words, strings.ToLower(id))
		}
	}
	if entryID.MatchString(words[0]) {
		entries, err := q.Store.Entries(ctx, storage.Selection{IDPrefix: words[0]})
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			words = append(words, e.ID)
		}
	}
	services, err := q.serviceWords(ctx, text)
	return lists.Distinct(lists.Filter(append(words, services...), func(word string) bool { return word != "" })), err
}

// serviceWords returns the names of the public IPs and frontends of the Services that a text names or is an address of.
func (q *reading) serviceWords(ctx context.Context, text string) ([]string, error) {
	addresses, balancers := q.ofType(arm.TypeAddress), q.ofType(arm.TypeLoadBalancer)
	states, err := q.Store.States(ctx, slices.Concat(addresses, balancers))
	if err != nil {
		return nil, err
	}
	var words []string
	for _, key := range addresses {
		state := states[key]
		service := state.Get("tags.k8s-azure-service").Text() + state.Get("tags.service").Text()
		if strings.EqualFold(state.Get("properties.ipAddress").Text(), text) || contains(service, text) {
			frontend := arm.Name(state.Get("properties.ipConfiguration.id").Text())
			words = append(words, key, timeline.ServiceKey(arm.Name(key)), timeline.ServiceKey(frontend))
		}
	}
	for _, key := range balancers {
		for name, frontend := range states[key].Get("properties.frontendIPConfigurations").Items() {
			if strings.EqualFold(frontend.Get("properties.privateIPAddress").Text(), text) {
				words = append(words, timeline.ServiceKey(name))
			}
		}
	}
	if _, err := netip.ParseAddr(text); err != nil {
		return words, nil //nolint:nilerr // The text is no address, which is no fault.
	}
	// An address that is gone has no state, and its entries still tell whose it was.
	past, err := q.entries(ctx, storage.Selection{Period: allTime, Histories: addresses, Mentions: []string{text}})
	for _, e := range lists.Filter(past, mentionsAny([]string{strings.ToLower(text)})) {
		words = append(words, timeline.ServiceKey(arm.Name(e.Resource)))
	}
	return words, err
}

// mentionsAny returns a test of whether an entry has one of some lower-cased words in it. An IP address must stand
// whole, so that 203.0.113.7 does not find 203.0.113.70.
func mentionsAny(words []string) func(reports.Entry) bool {
	pattern := regexp.MustCompile(strings.Join(lists.Map(words, func(word string) string {
		if _, err := netip.ParseAddr(word); err == nil {
			return `\b` + regexp.QuoteMeta(word) + `\b`
		}
		return regexp.QuoteMeta(strings.ToValidUTF8(word, "\uFFFD"))
	}), "|"))
	return func(e reports.Entry) bool {
		texts := []string{
			e.ID, e.Correlation, e.Resource, e.Actor.ID, e.Actor.Name, e.Actor.AppID, e.CallerAddress, e.Error, e.Message, e.Detail,
		}
		for _, c := range e.Changes {
			texts = append(texts, string(c.Path), c.Service, c.Before.Text(), c.Before.String(), c.After.Text(), c.After.String())
		}
		for _, c := range e.Causes {
			texts = append(texts, c.Actor.ID, c.Object, c.Summary.String())
		}
		return pattern.MatchString(strings.ToLower(strings.Join(texts, "\n")))
	}
}
