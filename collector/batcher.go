package collector

import (
	"context"

	"aksdrift/collector/internal/decode"
	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/model/masking"
)

const (
	batchItems = 4000
	batchBytes = 8 << 20
)

// batcher gathers evidence into batches that are bounded in count and bytes.
type batcher struct {
	sink Sink
	// tally counts what does not reach the sink.
	tally Tally
	// coversNothing is set for a source that may silently leave things out.
	coversNothing bool

	batch model.Batch
	items int
	load  load
}

// add takes an item that was read, with its date read in order.
func (b *batcher) add(ctx context.Context, item decode.Item, order decode.Order) error {
	if !item.AddTo(&b.batch, order) {
		b.tally.Skipped++
		return nil
	}
	return b.grew(ctx, item)
}

func (b *batcher) addSnapshot(ctx context.Context, snapshot model.Snapshot) error {
	b.batch.Snapshots = append(b.batch.Snapshots, snapshot)
	return b.grew(ctx, decode.Item{Snapshot: &snapshot})
}

// grew notes that item went into the batch.
func (b *batcher) grew(ctx context.Context, item decode.Item) error {
	b.load.add(item)
	b.items++
	if b.items < batchItems && b.load.bytes < batchBytes {
		return nil
	}
	return b.flush(ctx)
}

// cover notes that all of a reading's evidence on these types, for interval, is in this batch or an earlier one.
func (b *batcher) cover(reading Reading, types string, interval model.Interval) {
	if b.coversNothing {
		return
	}
	b.batch.Coverage = append(b.batch.Coverage, model.Coverage{
		Feed: reading.Feed, Scope: reading.Scope, Filter: reading.Filter, Types: types, Interval: interval,
	})
}

// flush is the only way out of the collector, so all evidence is masked here, whatever its source.
func (b *batcher) flush(ctx context.Context) error {
	if b.items == 0 && len(b.batch.Coverage) == 0 {
		return nil
	}
	full := b.batch
	b.batch, b.items, b.load = model.Batch{}, 0, load{}
	masking.Batch(&full)
	return b.sink(ctx, full)
}

// load estimates the memory that items hold. A body that several share counts once.
type load struct {
	bytes  int
	bodies map[*diffing.Body]bool
}

func (l *load) add(item decode.Item) {
	const overhead = 500
	l.bytes += overhead + len(item.Export)
	switch {
	case item.Event != nil:
		l.addBody(item.Event.Request)
		l.addBody(item.Event.Response)
	case item.Snapshot != nil:
		for _, read := range item.Snapshot.Reads {
			l.addBody(read.Body)
		}
	case item.Change != nil:
		for _, edit := range item.Change.Edits {
			l.bytes += len(edit.Path) + length(edit.Previous) + length(edit.New)
		}
	}
}

func (l *load) addBody(body *diffing.Body) {
	if body == nil || l.bodies[body] {
		return
	}
	if l.bodies == nil {
		l.bodies = map[*diffing.Body]bool{}
	}
	l.bodies[body] = true
	l.bytes += len(body.Data)
}

func length(text *string) int {
	if text == nil {
		return 0
	}
	return len(*text)
}
