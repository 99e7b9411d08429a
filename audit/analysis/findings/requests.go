package findings

import (
	"fmt"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// neverSticks tells what a write's request asks for, or leaves out, that Azure keeps otherwise.
func (f *facts) neverSticks(e *entry) model.Message {
	if e.Failed() {
		return nil
	}
	state, request := f.State(e.Root), f.RequestOf(e)
	if state == nil || request == nil {
		return nil
	}
	unmet := lists.Filter(state.Check(request).Changes, func(c diffing.Change) bool {
		return f.ValueAt(e.Root, c.Path, e.Time).Equal(c.After)
	})
	if len(unmet) > 0 {
		return model.Say(" It asks for what never sticks: %s.", listed(lists.Map(unmet, describeUnmet)))
	}
	if omitted := omittedFromItems(request.Get("properties"), state.Get("properties")); len(omitted) > 0 {
		return model.Say(" It leaves out what Azure fills in: %s.", listed(omitted))
	}
	return nil
}

func describeUnmet(c diffing.Change) model.Message {
	if c.Before.IsZero() {
		return model.Say("no %s", c.Path.Short())
	}
	return model.Say("%s %s (Azure keeps %s)", c.Path.Short(), shown(c.Before), shown(c.After))
}

// omittedFromItems names the numbers that Azure holds in the items of a list and a request sends without, such as a
// rule's idleTimeoutInMinutes. A controller that compares the two finds them unequal for ever.
func omittedFromItems(request, state diffing.Value) []string {
	var omitted []string
	for listName, list := range request.Items() {
		held := map[string]diffing.Value{}
		for key, item := range state.Get(diffing.Path("").Member(listName)).Items() {
			held[strings.ToLower(key)] = item.Get("properties")
		}
		for key, item := range list.Items() {
			sent := item.Get("properties")
			for name, value := range held[strings.ToLower(key)].Items() {
				if number, ok := value.Int(); ok && number != 0 && sent.Len() > 0 && sent.Get(diffing.Path("").Member(name)).IsZero() {
					omitted = append(omitted, fmt.Sprint(name, " ", number))
				}
			}
		}
	}
	return lists.Distinct(omitted)
}
