package findings

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	longestList  = 4
	longestValue = 160
)

// poolName returns cluster/pool for an edit whose first name is that of a node pool.
func poolName(m match) string { return arm.Name(m.Entry.RootID()) + "/" + m.Names[0] }

func (p pool) fullName() string { return arm.Name(p.cluster.ID) + "/" + p.name }

func stamp(t model.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func nameOf(actor model.Actor) string { return cmp.Or(actor.Name, actor.ID, "an unnamed caller") }

// origin says when an edit was made and by whom, as far as the evidence tells.
func origin(e edit) string {
	if e.Blamed() {
		return originOf(e.Entry)
	}
	return unknownOrigin(e.Entry)
}

func originOf(e *entry) string {
	switch {
	case e.Actor.ID != "":
		return stamp(e.Time) + ", by " + nameOf(e.Actor)
	case e.Kind == model.KindObserved:
		return unknownOrigin(e)
	}
	return stamp(e.Time)
}

func unknownOrigin(e *entry) string {
	text := "seen " + stamp(e.Time) + ", writer unknown"
	if len(e.Candidates) > 0 {
		text += ", " + counted(len(e.Candidates), "candidate write")
	}
	return text
}

// transition describes an edit's values, such as "from Tcp to Http".
func transition(e edit) string { return "from " + shown(e.Before) + " to " + shown(e.After) }

// ofService names a Service, if it is known.
func ofService(service timeline.Service) string {
	if service.Name == "" {
		return ""
	}
	return " of Service " + service.Name
}

// atItsSource tells where a fix lasts if an application made the edit.
func atItsSource(e edit) string {
	if !e.By(model.ActorApp) {
		return ""
	}
	return " Also fix what the writer declares."
}

// shown returns a value as a message has it.
func shown(v diffing.Value) string {
	switch text := cmp.Or(v.Text(), v.Get("id").Text()); {
	case v.IsZero():
		return "unset"
	case arm.Is(text):
		return arm.Short(text)
	case v.Len() > 0:
		return "present"
	case text == "":
		return v.String()
	default:
		return clipped(text)
	}
}

func clipped(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > longestValue {
		return string(runes[:longestValue]) + "…"
	}
	return text
}

// errorOf returns the error of an entry, to end a sentence with.
func errorOf(e *entry) string {
	return cmp.Or(strings.TrimSuffix(clipped(e.Error), "."), "no error was logged")
}

// listed joins words as in a sentence, and counts those beyond the first few.
func listed(words []string) string {
	if len(words) > longestList+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:longestList], ", "), len(words)-longestList)
	}
	if len(words) < 2 {
		return lists.Last(words)
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + lists.Last(words)
}

// nounFor returns a noun for one thing, or its plural for several.
func nounFor(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func counted(n int, noun string) string { return fmt.Sprint(n, " ", nounFor(n, noun)) }

func capitalized(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// interval is span for use after "every".
func interval(d time.Duration) string { return strings.TrimPrefix(span(d), "1 ") }

// span rounds a duration to the unit that a reader would use.
func span(d time.Duration) string {
	in := func(unit time.Duration, noun string) string { return counted(int(d.Round(unit)/unit), noun) }
	switch {
	case d < time.Minute:
		return in(time.Second, "second")
	case d < 2*time.Hour:
		return in(time.Minute, "minute")
	case d < 2*timeline.Day:
		return in(time.Hour, "hour")
	}
	return in(timeline.Day, "day")
}
