package audit

import (
	"context"

	"aksdrift/model"
)

// Acknowledge stores acknowledgements, and ends the findings that they cover.
func (a *Auditor) Acknowledge(ctx context.Context, all []model.Acknowledgement) error {
	if err := a.Add(ctx, model.Batch{Acknowledgements: all}); err != nil {
		return err
	}
	return a.Analyse(ctx)
}

// Unacknowledge takes acknowledgements back, and opens their findings again.
func (a *Auditor) Unacknowledge(ctx context.Context, all []model.Acknowledgement) error {
	if err := a.store.RemoveAcknowledgements(ctx, all); err != nil {
		return err
	}
	return a.Analyse(ctx)
}
