package audit

import (
	"context"

	"aksdrift/model"
	"aksdrift/storage"
)

// Move is an entry whose verdict judging again has changed. A verdict is empty where there was, or is, no entry.
type Move struct {
	Entry    string        `json:"entry"`
	Time     model.Time    `json:"time"`
	Resource string        `json:"resource"`
	Before   model.Verdict `json:"before"`
	After    model.Verdict `json:"after"`
}

// Reaudit judges every history again from its start or where it was pruned, and returns the verdicts that moved and the number of
// histories. Those that a newer aksdrift judged are left alone.
func (a *Auditor) Reaudit(ctx context.Context) (moves []Move, histories int, err error) {
	keys, err := a.keys(ctx, func(h model.History) bool { return h.Rules <= model.Rules })
	if err != nil {
		return nil, 0, err
	}
	if err := a.store.MarkOutdated(ctx); err != nil {
		return nil, 0, err
	}
	if err := a.store.MarkAll(ctx); err != nil {
		return nil, 0, err
	}
	moves = []Move{}
	for _, key := range keys {
		all := storage.Selection{Period: model.Interval{From: model.Beginning, To: model.End}, Histories: []string{key}}
		before, err := a.store.Entries(ctx, all)
		if err != nil {
			return nil, 0, err
		}
		err = untilFresh(func() error {
			_, err := a.judgeAll(ctx, []string{key})
			return err
		})
		if err != nil {
			return nil, 0, err
		}
		after, err := a.store.Entries(ctx, all)
		if err != nil {
			return nil, 0, err
		}
		moves = append(moves, moved(before, after)...)
	}
	return moves, len(keys), a.Analyse(ctx)
}

func moved(before, after []model.Entry) []Move {
	verdicts := map[string]model.Verdict{}
	for _, e := range before {
		verdicts[e.ID] = e.Verdict
	}
	var moves []Move
	for _, e := range after {
		if verdicts[e.ID] != e.Verdict {
			moves = append(moves, Move{e.ID, e.Time, e.Resource, verdicts[e.ID], e.Verdict})
		}
		delete(verdicts, e.ID)
	}
	for _, e := range before {
		if _, gone := verdicts[e.ID]; gone {
			moves = append(moves, Move{e.ID, e.Time, e.Resource, e.Verdict, ""})
		}
	}
	return moves
}
