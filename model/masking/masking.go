// Package masking is the step that takes secrets out of evidence before it is stored. Package diffing knows what a secret
// looks like, and this one where evidence can hold it.
package masking

import (
	"aksdrift/diffing"
	"aksdrift/model"
)

// Batch masks evidence in place. Masking it again changes nothing. Bodies need no more: a diffing.Body is masked as it is
// made, since its key is a hash of what is kept.
func Batch(b *model.Batch) {
	for i := range b.Events {
		event(&b.Events[i])
	}
	for i := range b.Records {
		record(&b.Records[i])
	}
	for i := range b.Signals {
		signal(&b.Signals[i])
	}
}

func event(e *model.Event) (changed bool) { return texts(&e.Message, &e.Detail) }

func record(r *model.Record) { r.Edits = diffing.CleanEdits(r.Resource, r.Edits) }

func signal(s *model.Signal) (changed bool) {
	changed = texts(&s.Name, &s.Caller.ID, &s.Caller.Client, &s.Impersonated, &s.Group, &s.Reason)
	if s.Service == nil {
		return changed
	}
	for name, value := range s.Service.Fields {
		if clean := diffing.CleanSetting(name, value); clean != value {
			s.Service.Fields[name], changed = clean, true
		}
	}
	return texts(&s.Service.Release) || changed
}

func texts(all ...*string) (changed bool) {
	for _, text := range all {
		if clean := diffing.CleanText(*text); clean != *text {
			*text, changed = clean, true
		}
	}
	return changed
}
