package audit

import (
	"context"

	"aksdrift/model"
)

// Acknowledge stores acknowledgements, and ends the findings that they cover.
func (l *Auditor) Acknowledge(ctx context.Context, all []model.Acknowledgement) error {
	if err := l.Add(ctx, model.Batch{Acknowledgements: all}); err != nil {
		return err
	}
	return l.Analyse(ctx)
}

// Unacknowledge takes acknowledgements back, and opens their findings again.
func (l *Auditor) Unacknowledge(ctx context.Context, all []model.Acknowledgement) error {
	if err := l.store.RemoveAcknowledgements(ctx, all); err != nil {
		return err
	}
	return l.Analyse(ctx)
}
