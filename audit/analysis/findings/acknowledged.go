package findings

import "aksdrift/model"

// acknowledged finds the acknowledgements of findings by their series, and those of entries by their ID.
type acknowledged struct {
	all     []model.Acknowledgement
	series  map[string][]model.Acknowledgement
	entries map[string]model.Acknowledgement
}

func indexAcknowledgements(all []model.Acknowledgement) acknowledged {
	signed := acknowledged{all, map[string][]model.Acknowledgement{}, map[string]model.Acknowledgement{}}
	for _, a := range all {
		if a.Series == "" {
			signed.entries[a.ID] = a
		} else {
			signed.series[a.Series] = append(signed.series[a.Series], a)
		}
	}
	return signed
}

// covering returns the acknowledgement of a hit's finding, or else the latest of its entries' if each has one; or nil.
func (signed acknowledged) covering(h model.Hit) *model.Acknowledgement {
	var found *model.Acknowledgement
	for _, a := range signed.series[h.Series] {
		if a.From <= h.Time && h.Time <= a.Through && (found == nil || a.Through < found.Through) {
			found = &a
		}
	}
	if found != nil {
		return found
	}
	for _, citation := range h.Citations {
		a, ok := signed.entries[citation.Entry]
		if !ok {
			return nil
		}
		if found == nil || a.Time > found.Time {
			found = &a
		}
	}
	return found
}

// lastBefore returns the end of the last acknowledgement of a hit's series that ends before the hit, or 0.
func (signed acknowledged) lastBefore(h model.Hit) model.Time {
	var through model.Time
	for _, a := range signed.series[h.Series] {
		if a.Through < h.Time {
			through = max(through, a.Through)
		}
	}
	return through
}

// sameAcknowledgement reports whether two acknowledgements were given together.
func sameAcknowledgement(a, b *model.Acknowledgement) bool {
	return a != nil && b != nil && a.Time == b.Time && a.Series == b.Series && (a.Series == "" || a.ID == b.ID)
}
