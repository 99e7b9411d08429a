package storage

import (
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// The views and the search read a finding's or a cause's sentence in SQL, so it is stored drawn, beside its parts.

type storedFinding struct {
	model.Finding
	Drawn string        `json:"message"`
	Parts model.Message `json:"parts,omitzero"`
}

type storedCause struct {
	model.Cause
	Drawn string        `json:"summary"`
	Parts model.Message `json:"parts,omitzero"`
}

// partsToStore leaves out those of a message that is only text.
func partsToStore(m model.Message) model.Message {
	if lists.Every(m, func(p model.Part) bool { return p.Kind == model.PartText }) {
		return nil
	}
	return m
}

func storedMessage(drawn string, parts model.Message) model.Message {
	if parts == nil {
		return model.Say(drawn)
	}
	return parts
}

func (q *session) encodeFinding(f model.Finding) string {
	return string(q.encode(storedFinding{f, f.Message.String(), partsToStore(f.Message)}))
}

func (q *session) decodeFinding(data []byte) model.Finding {
	var f storedFinding
	q.decode(data, &f)
	f.Message = storedMessage(f.Drawn, f.Parts)
	return f.Finding
}

func (q *session) encodeCause(c model.Cause) string {
	return string(q.encode(storedCause{c, c.Summary.String(), partsToStore(c.Summary)}))
}

func (q *session) decodeCause(data []byte) model.Cause {
	var c storedCause
	q.decode(data, &c)
	c.Summary = storedMessage(c.Drawn, c.Parts)
	return c.Cause
}
