package collector

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"aksdrift/collector/internal/decode"
	"aksdrift/diffing"
	"aksdrift/model"
)

// Sink stores a batch, and may keep it.
type Sink func(context.Context, model.Batch) error

// ImportOptions adjusts Import. The zero value serves.
type ImportOptions struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// DateOrder is "mdy" or "dmy". Without it, a date such as 3/4/2026 is read as the file's other dates prove.
	DateOrder string
	// Zone is that of times which name none; UTC if nil.
	Zone *time.Location
	// Reject hears of each record that cannot be read, and Warn of files that look incomplete.
	// They are called from one goroutine, in the order of the input.
	Reject func(error)
	Warn   func(string)
}

// Tally counts what was read.
type Tally struct {
	Files  int `json:"files"`
	Events int `json:"events"`
	// Snapshots counts each state of one resource.
	Snapshots int `json:"snapshots"`
	Records   int `json:"records"`
	// Signals can only be causes, as a deployment or the edit of a Kubernetes Service.
	Signals int `json:"signals"`
	// Skipped records are about something that is not audited, and Rejected ones could not be read.
	Skipped  int `json:"skipped"`
	Rejected int `json:"rejected"`
}

func (t *Tally) add(other Tally) {
	t.Files += other.Files
	t.Events += other.Events
	t.Snapshots += other.Snapshots
	t.Records += other.Records
	t.Signals += other.Signals
	t.Skipped += other.Skipped
	t.Rejected += other.Rejected
}

// counting returns a sink that counts what sink has stored.
func (t *Tally) counting(sink Sink) Sink {
	return func(ctx context.Context, batch model.Batch) error {
		if err := sink(ctx, batch); err != nil {
			return err
		}
		t.Events += len(batch.Events)
		t.Signals += len(batch.Signals)
		t.Records += len(batch.Records)
		for _, snapshot := range batch.Snapshots {
			t.Snapshots += len(snapshot.Reads)
		}
		return nil
	}
}

// Import reads files, folders and "-", telling each file's form by its content, and gives the evidence to sink in
// the order of the input. Bad input is rejected record by record: the error is that of a path which does not
// exist, of sink or of ctx.
func Import(ctx context.Context, paths []string, options ImportOptions, sink Sink) (Tally, error) {
	order := decode.Order(options.DateOrder)
	if order != "" && order != decode.MonthFirst && order != decode.DayFirst {
		return Tally{}, fmt.Errorf("--date-order is %q, and must be mdy or dmy", order)
	}
	inputs, err := findInputs(paths)
	if err != nil {
		return Tally{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	chunks := newChunker(decode.Decoder{Cleaner: new(diffing.Cleaner), Order: order, Zone: options.Zone})
	// The reader is not waited for: standard input may block it long after ctx has ended.
	go chunks.readAll(ctx, inputs, options.Stdin)

	var tally Tally
	batches := make(chan model.Batch, 1)
	files := &assembler{options: options, batcher: batcher{sink: func(ctx context.Context, batch model.Batch) error {
		return send(ctx, batches, batch)
	}}}
	group.Go(func() error {
		defer close(batches)
		if err := chunks.inOrder(ctx, files.takeChunk); err != nil {
			return err
		}
		return files.finish(ctx)
	})
	group.Go(func() error {
		return receive(ctx, batches, func(batch model.Batch) error { return tally.counting(sink)(ctx, batch) })
	})
	err = group.Wait()
	tally.add(files.tally)
	return tally, err
}

func send[T any](ctx context.Context, to chan<- T, item T) error {
	select {
	case to <- item:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// receive handles each item until from is closed.
func receive[T any](ctx context.Context, from <-chan T, handle func(T) error) error {
	for {
		select {
		case item, open := <-from:
			if !open || ctx.Err() != nil {
				return ctx.Err()
			}
			if err := handle(item); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
