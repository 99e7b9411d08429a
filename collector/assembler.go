package collector

import (
	"context"
	"fmt"
	"slices"

	"aksdrift/collector/export"
	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/model"
)

const (
	// maxRejectedRun is how many records in a row may be rejected before a file is taken for something else.
	maxRejectedRun = 10000
	// maxUndatedBytes bounds the rows that wait for a date which proves the order of day and month.
	maxUndatedBytes = 64 << 20
	maxWarnings     = 10

	// The Azure CLI stops at these counts unless told otherwise.
	cliEvents  = 50
	cliRecords = 100
)

// assembler takes decoded records in the order of the input, and does what needs a view of a whole file.
type assembler struct {
	batcher
	options ImportOptions
	file    fileState
	exports export.Reader
}

type fileState struct {
	*inputFile
	order decode.Order
	// undated holds rows whose dates have two readings while order is not known. The first is at undatedPlace.
	undated      []decode.Item
	undatedLoad  load
	undatedPlace string

	coverage    fileCoverage
	page        *decode.Page
	warned      []string
	rejectedRun int

	rows, apiRows, changeRows int
}

func (a *assembler) takeChunk(ctx context.Context, next *chunk) error {
	if a.file.inputFile != next.file {
		a.file = fileState{inputFile: next.file, order: decode.Order(a.options.DateOrder)}
		a.tally.Files++
	}
	for i, record := range next.records {
		for _, item := range next.items[i] {
			if err := a.take(ctx, item, record); err != nil {
				return err
			}
		}
	}
	if next.last {
		a.finishFile(next.err)
	}
	return nil
}

func (a *assembler) take(ctx context.Context, item decode.Item, record frame.Record) error {
	file := &a.file
	if file.abandoned.Load() {
		return nil
	}
	if item.Page == nil {
		file.rows++
	}
	if item.Export != nil {
		item.Err = a.exports.Add(&a.batch, item.Export)
	}
	if item.Err != nil {
		a.reject(1, fmt.Errorf("%s: %w", record.Place(), item.Err))
		file.rejectedRun++
		if file.rejectedRun == maxRejectedRun {
			file.abandoned.Store(true)
		}
		return nil
	}
	file.rejectedRun = 0
	a.warn(item.Warning)
	switch {
	case item.Export != nil:
		return a.grew(ctx, item)
	case item.Page != nil:
		file.page = item.Page
		if item.Page.Error != "" {
			a.warn("the query gave only some of its rows: " + item.Page.Error)
		}
		return nil
	case file.order == "" && item.When.Ambiguous != "":
		a.postpone(item, record)
		return nil
	case file.order == "" && item.When.Proves != "":
		return a.settle(ctx, item)
	}
	return a.keep(ctx, item)
}

// finish passes on all that is still held at the end of the input.
func (a *assembler) finish(ctx context.Context) error {
	a.items += a.exports.AddRest(&a.batch)
	return a.flush(ctx)
}

func (a *assembler) postpone(item decode.Item, record frame.Record) {
	file := &a.file
	if len(file.undated) == 0 {
		file.undatedPlace = record.Place()
	}
	file.undated = append(file.undated, item)
	file.undatedLoad.add(item)
	if file.undatedLoad.bytes > maxUndatedBytes {
		a.rejectUndated()
	}
}

// settle reads the rows that waited, now that proof shows the file's order of day and month.
func (a *assembler) settle(ctx context.Context, proof decode.Item) error {
	waiting := slices.Concat(a.file.undated, []decode.Item{proof})
	a.file.order = proof.When.Proves
	a.file.undated = nil
	for _, item := range waiting {
		if err := a.keep(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) rejectUndated() {
	file := &a.file
	if rows := len(file.undated); rows > 0 {
		const advice = "give --date-order mdy or --date-order dmy"
		a.reject(rows, fmt.Errorf("%s: the date in %q can be read two ways (rows like it: %d): %s",
			file.undatedPlace, file.undated[0].When.Ambiguous, rows, advice))
	}
	file.undated, file.undatedLoad = nil, load{}
}

func (a *assembler) keep(ctx context.Context, item decode.Item) error {
	a.file.coverage.add(item, item.When.In(a.file.order))
	if item.Source == model.FromAPI {
		a.file.apiRows++
	} else if item.Feed == model.FeedFileChanges {
		a.file.changeRows++
	}
	return a.add(ctx, item, a.file.order)
}

func (a *assembler) finishFile(err error) {
	file := &a.file
	a.rejectUndated()
	if file.abandoned.Load() {
		err = errAbandoned
	}
	if err != nil {
		a.reject(1, err)
	}
	switch {
	case file.page != nil && file.page.More:
		a.warn("Azure had more pages than the file holds, so records may be missing")
	case file.rows == 0 && err == nil:
		a.warn("it holds no records")
	case file.page == nil && file.apiRows == cliEvents:
		a.warn("it holds exactly 50 events, where the Azure CLI stops unless --max-events says otherwise")
	case file.page == nil && file.changeRows == cliRecords:
		a.warn("it holds exactly 100 records, where the Azure CLI stops unless --first says otherwise")
	}
	a.batch.Coverage = append(a.batch.Coverage, file.coverage.all()...)
}

func (a *assembler) reject(records int, cause error) {
	a.tally.Rejected += records
	if a.options.Reject != nil {
		a.options.Reject(fmt.Errorf("%s: %w", a.file.name(), cause))
	}
}

// warn says each thing once for a file.
func (a *assembler) warn(text string) {
	if text == "" || a.options.Warn == nil || len(a.file.warned) == maxWarnings || slices.Contains(a.file.warned, text) {
		return
	}
	a.file.warned = append(a.file.warned, text)
	a.options.Warn(a.file.name() + ": " + text)
}
