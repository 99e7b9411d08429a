package review

import (
	"fmt"
	"time"

	"aksdrift/audit/analysis/findings"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// The findings that need a user's file are made on every read, from a few weeks of entries and not from all. Their repeats
// therefore fold by the calendar week, so that each is the same whatever period shows it.

const week = 7 * 24 * time.Hour

// WholeWeeks widens a period to the Mondays, in UTC, on either side.
func WholeWeeks(period model.Interval) model.Interval {
	if period.From > 0 {
		period.From = mondayOf(period.From)
	}
	if period.To > 0 && period.To.UTC().Year() < 9999 {
		period.To = mondayOf(period.To).Add(week) - 1
	}
	return period
}

// mondayOf relies on Go's zero time being a Monday.
func mondayOf(t model.Time) model.Time { return model.TimeOf(t.UTC().Truncate(week)) }

// FoldByWeek makes findings of hits that are not stored, with the acknowledgements that end them.
func (r *Review) FoldByWeek(cluster string, hits []model.Hit) []model.Finding {
	var all []model.Finding
	for _, own := range lists.GroupBy(hits, func(hit model.Hit) model.Time { return mondayOf(hit.Time) }) {
		for _, f := range findings.Fold(cluster, own, r.Acknowledgements) {
			f.ID = fmt.Sprintf("%016x", uint64(model.Digest(f.ID, mondayOf(own[0].Time).String())))
			all = append(all, f)
		}
	}
	return all
}
