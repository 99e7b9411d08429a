package collector

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
)

const (
	// A chunk is small enough to be still in the processor's cache when it is decoded.
	chunkBytes   = 512 << 10
	chunkRecords = 512
	// maxDecoders is about as many as one goroutine can frame for.
	maxDecoders  = 8
	queuedChunks = 4 * maxDecoders
	// queuedBytes bounds the records that have been framed and are not yet in a batch.
	queuedBytes = 2*frame.MaxRecord + chunkBytes
)

var errAbandoned = errors.New("too many records in a row cannot be read, so the rest of the file was not")

// inputFile is a file on its way through the pipeline.
type inputFile struct {
	input
	abandoned atomic.Bool
}

// chunk is a run of one file's records, which is decoded as a whole.
type chunk struct {
	file    *inputFile
	records []frame.Record
	// text holds the bytes of the records until they are decoded, and size counts them.
	text *bytes.Buffer
	size int
	// last marks the end of the file, and err tells why it came early.
	last bool
	err  error

	// items holds those of each record, once decoded is closed.
	items   [][]decode.Item
	decoded chan struct{}
}

// spareTexts are used again, since fresh memory for every record slows an import of large bodies.
var spareTexts = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, chunkBytes)) }}

func newChunk(file *inputFile) *chunk {
	return &chunk{file: file, text: spareTexts.Get().(*bytes.Buffer), decoded: make(chan struct{})}
}

func (c *chunk) add(record frame.Record) {
	c.text.Write(record.Data)
	record.Data = c.text.Bytes()[c.size:]
	c.records = append(c.records, record)
	c.size = c.text.Len()
}

func (c *chunk) decode(decoder decode.Decoder) {
	defer close(c.decoded)
	for i, record := range c.records {
		c.items = append(c.items, decoder.Decode(record))
		c.records[i].Data = nil
	}
	c.text.Reset()
	spareTexts.Put(c.text)
}

// chunker frames files into chunks, and decodes several at once while a queue keeps their order.
type chunker struct {
	// decoder is never used itself: each chunk gets a copy.
	decoder  decode.Decoder
	decoding errgroup.Group
	queue    chan *chunk
	budget   *semaphore.Weighted
}

func newChunker(decoder decode.Decoder) *chunker {
	c := &chunker{decoder: decoder, queue: make(chan *chunk, queuedChunks), budget: semaphore.NewWeighted(queuedBytes)}
	c.decoding.SetLimit(min(runtime.GOMAXPROCS(0), maxDecoders))
	return c
}

func (c *chunker) readAll(ctx context.Context, inputs []input, stdin io.Reader) {
	defer close(c.queue)
	for _, in := range inputs {
		if c.readFile(ctx, &inputFile{input: in}, stdin) != nil {
			return // ctx has ended, which every other stage sees too
		}
	}
}

func (c *chunker) readFile(ctx context.Context, file *inputFile, stdin io.Reader) error {
	current := newChunk(file)
	add := func(record frame.Record) error {
		full := len(current.records) == chunkRecords || current.size+len(record.Data) > chunkBytes
		if full && len(current.records) > 0 {
			if err := c.submit(ctx, current); err != nil {
				return err
			}
			current = newChunk(file)
			if file.abandoned.Load() {
				return errAbandoned
			}
		}
		current.add(record)
		return nil
	}
	err := file.read(stdin, func(text io.Reader) error { return frame.Split(text, decode.Header, add) })
	if ctx.Err() != nil || file.optional && errors.Is(err, frame.ErrUnknownForm) {
		return ctx.Err()
	}
	current.last = true
	current.err = err
	return c.submit(ctx, current)
}

func (c *chunker) submit(ctx context.Context, full *chunk) error {
	if err := c.budget.Acquire(ctx, int64(full.size)); err != nil {
		return err
	}
	c.decoding.Go(func() error {
		full.decode(c.decoder)
		return nil
	})
	return send(ctx, c.queue, full)
}

// inOrder gives each chunk to take once it is decoded, in the order of the input.
func (c *chunker) inOrder(ctx context.Context, take func(context.Context, *chunk) error) error {
	return receive(ctx, c.queue, func(next *chunk) error {
		defer c.budget.Release(int64(next.size))
		select {
		case <-next.decoded:
			return take(ctx, next)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}
