package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Message is a sentence that stays data until it is drawn. A reader can then have its times in another zone and its actors
// under other names, and two can be compared without reading their English.
type Message []Part

// Part is one piece of a Message.
type Part struct {
	Kind PartKind `json:"kind,omitzero"`
	// Text is how it reads, but for a time or an actor.
	Text  string `json:"text,omitzero"`
	Time  Time   `json:"time,omitzero"`
	Actor Actor  `json:"actor,omitzero"`
	// Resource is the ID of the resource that Text names.
	Resource string `json:"resource,omitzero"`
}

// PartKind tells what a Part is. The values are stored.
type PartKind string

// The kinds of part.
const (
	PartText     PartKind = ""
	PartTime     PartKind = "time"
	PartActor    PartKind = "actor"
	PartResource PartKind = "resource"
	PartValue    PartKind = "value"  // what a setting held, or Azure answered
	PartAmount   PartKind = "amount" // how long or how often, such as "3 times"
)

// Say puts each argument in the place of the next %s in a format. A Time, an Actor and the parts of a Message stay what they
// are, and anything else becomes text.
func Say(format string, args ...any) Message {
	var m Message
	for _, arg := range args {
		var text string
		text, format, _ = strings.Cut(format, "%s")
		m = m.add(Part{Text: text})
		switch arg := arg.(type) {
		case Time:
			m = m.add(Part{Kind: PartTime, Time: arg})
		case Actor:
			m = m.add(Part{Kind: PartActor, Actor: arg})
		case Message:
			m = m.add(arg...)
		default:
			m = m.add(Part{Text: fmt.Sprint(arg)})
		}
	}
	return m.add(Part{Text: format})
}

// And returns the message with more after it, which is given as to Say.
func (m Message) And(format string, args ...any) Message {
	return slices.Clone(m).add(Say(format, args...)...)
}

// add joins texts that follow one another.
func (m Message) add(parts ...Part) Message {
	for _, p := range parts {
		switch {
		case p == Part{}:
		case p.Kind == PartText && len(m) > 0 && m[len(m)-1].Kind == PartText:
			m[len(m)-1].Text += p.Text
		default:
			m = append(m, p)
		}
	}
	return m
}

// In draws the message with its times in a zone.
func (m Message) In(zone *time.Location) string {
	var text strings.Builder
	for _, p := range m {
		switch p.Kind {
		case PartTime:
			text.WriteString(p.Time.UTC().In(zone).Format("2006-01-02 15:04 MST"))
		case PartActor:
			text.WriteString(cmp.Or(p.Actor.Name, p.Actor.ID, "an unnamed caller"))
		default:
			text.WriteString(p.Text)
		}
	}
	return text.String()
}

func (m Message) String() string { return m.In(time.UTC) }

// Naming returns a message of one part: a text that names the resource with this ID.
func Naming(id, text string) Message { return Message{{Kind: PartResource, Text: text, Resource: id}} }
