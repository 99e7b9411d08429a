package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"aksdrift/diffing"
	"aksdrift/model"
)

// A history's change records are stored in blocks, one for each six hours. Successive records repeat nearly all of each
// other's paths and IDs, so that a block takes a twentieth of the room of its records one by one.
const blockSpan = 6 * time.Hour

func blockStart(t model.Time) model.Time { return model.TimeOf(t.UTC().Truncate(blockSpan)) }

type blockKey struct {
	history int64
	start   model.Time
}

// packedRecord is a record as a block holds it. Adding to a block need not decode the records that are there.
type packedRecord struct {
	time model.Time
	data []byte
}

func (a *adder) addRecords(records []model.Record) {
	blocks := map[blockKey][]packedRecord{}
	for i := range records {
		r := &records[i]
		if history, ok := a.admit(r.Resource, r.Time); ok {
			key := blockKey{history, blockStart(r.Time)}
			blocks[key] = append(blocks[key], packRecord(r))
		}
	}
	a.q.addToBlocks(blocks)
}

func (q *session) addToBlocks(blocks map[blockKey][]packedRecord) {
	rows := newTable("record_blocks", "history_id, start_time, codec, data")
	rows.conflict = "(history_id, start_time) DO UPDATE SET codec = excluded.codec, data = excluded.data"
	for key, added := range blocks {
		stored := q.packedRecords(key.history, model.Interval{From: key.start, To: key.start.Add(blockSpan) - 1})
		all := q.distinctRecords(slices.Concat(stored, added))
		if slices.EqualFunc(all, stored, func(a, b packedRecord) bool { return bytes.Equal(a.data, b.data) }) {
			continue
		}
		var data []byte
		for _, r := range all {
			data = appendText(binary.AppendVarint(data, int64(r.time-key.start)), r.data)
		}
		rows.add(key.history, int64(key.start), codec, pack(data))
	}
	q.insert(rows)
}

func (q *session) deleteRecordsBefore(history int64, t model.Time) {
	start := blockStart(t)
	later := q.packedRecords(history, model.Interval{From: t, To: start.Add(blockSpan) - 1})
	q.exec("DELETE FROM record_blocks WHERE history_id = $1 AND start_time <= $2", history, int64(start))
	q.addToBlocks(map[blockKey][]packedRecord{{history, start}: later})
}

// distinctRecords puts records in time order, and keeps one of those that are identical.
func (q *session) distinctRecords(records []packedRecord) []packedRecord {
	// Of identical ones the longest comes first, which is the one with snapshot IDs, or that says that it is cut.
	slices.SortFunc(records, func(a, b packedRecord) int {
		return cmp.Or(cmp.Compare(a.time, b.time), len(b.data)-len(a.data), bytes.Compare(a.data, b.data))
	})
	var kept []packedRecord
	seen := map[int64]bool{}
	for i, packed := range records {
		if i > 0 && records[i-1].time == packed.time || i+1 < len(records) && records[i+1].time == packed.time {
			r := q.unpackRecord(packed)
			if seen[r.Digest()] {
				continue
			}
			seen[r.Digest()] = true
		}
		kept = append(kept, packed)
	}
	return kept
}

var errDamagedBlock = errors.New("a block of change records is damaged")

func (q *session) packedRecords(history int64, period model.Interval) []packedRecord {
	var records []packedRecord
	var start model.Time
	var name string
	var data []byte
	q.each("SELECT start_time, codec, data FROM record_blocks WHERE history_id = $1 AND start_time > $2 "+
		"AND start_time <= $3 ORDER BY start_time",
		list(history, int64(period.From.Add(-blockSpan)), int64(period.To)), list(&start, &name, &data), func() {
			block := &fieldReader{rest: q.unpack(name, data)}
			for len(block.rest) > 0 {
				r := packedRecord{time: start + model.Time(block.number())}
				r.data = block.bytes()
				if r.time >= period.From && r.time <= period.To {
					records = append(records, r)
				}
			}
			q.check(block.err)
		})
	return records
}

// records returns a history's change records of a period, in time order.
func (q *session) records(history int64, period model.Interval) []model.Record {
	var records []model.Record
	for _, packed := range q.packedRecords(history, period) {
		records = append(records, q.unpackRecord(packed))
	}
	return records
}

// textsOf lists a record's texts in the order in which they are stored.
func textsOf(r *model.Record) []*string {
	c := &r.Caller
	return []*string{
		&r.Resource, (*string)(&r.Type), &c.ID, &c.AppID, &c.Type, &c.Identity, &c.Client,
		&r.Correlation, &r.PreviousSnapshot, &r.NewSnapshot,
	}
}

// The bits that say what an edit has. isCut stands alone after the last edit, and is about the whole record.
const (
	hasPrevious = 1 << iota
	hasNew
	isTruncated
	isCut
)

func packRecord(r *model.Record) packedRecord {
	var data []byte
	for _, text := range textsOf(r) {
		data = appendText(data, model.ValidText(*text))
	}
	for _, edit := range r.Edits {
		has := hasPrevious*flag(edit.Previous != nil) | hasNew*flag(edit.New != nil) | isTruncated*flag(edit.Truncated)
		data = appendText(binary.AppendVarint(data, has), edit.Path)
		for _, value := range []*string{edit.Previous, edit.New} {
			if value != nil {
				data = appendText(data, *value)
			}
		}
	}
	if r.Cut {
		data = binary.AppendVarint(data, isCut)
	}
	return packedRecord{r.Time, data}
}

func (q *session) unpackRecord(packed packedRecord) model.Record {
	r, fields := model.Record{Time: packed.time}, &fieldReader{rest: packed.data}
	for _, text := range textsOf(&r) {
		*text = string(fields.bytes())
	}
	for len(fields.rest) > 0 {
		has := fields.number()
		if has == isCut {
			r.Cut = true
			continue
		}
		edit := diffing.Edit{Path: string(fields.bytes()), Truncated: has&isTruncated != 0}
		if has&hasPrevious != 0 {
			edit.Previous = new(string(fields.bytes()))
		}
		if has&hasNew != 0 {
			edit.New = new(string(fields.bytes()))
		}
		r.Edits = append(r.Edits, edit)
	}
	q.check(fields.err)
	return r
}

func appendText[T string | []byte](data []byte, text T) []byte {
	return append(binary.AppendVarint(data, int64(len(text))), text...)
}

// fieldReader reads numbers, and texts that follow their lengths. After a fault nothing is left to read.
type fieldReader struct {
	rest []byte
	err  error
}

func (r *fieldReader) number() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.rest, r.err = nil, errDamagedBlock
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *fieldReader) bytes() []byte {
	length := r.number()
	if length < 0 || length > int64(len(r.rest)) {
		r.rest, r.err = nil, errDamagedBlock
		return nil
	}
	text := r.rest[:length]
	r.rest = r.rest[length:]
	return text
}

// format1Records returns the records that format 1 kept one in each row.
func (q *session) format1Records(history int64) []model.Record {
	var records []model.Record
	var r model.Record
	var caller, edits []byte
	q.each(`SELECT r.time, resource.text, caller.text, r.type, r.correlation, r.edits FROM records r
		JOIN texts resource ON resource.id = r.resource_id JOIN texts caller ON caller.id = r.caller_id WHERE r.history_id = $1`,
		list(history), list(&r.Time, &r.Resource, &caller, &r.Type, &r.Correlation, &edits), func() {
			r.Caller, r.Edits = model.Caller{}, nil
			q.decode(caller, &r.Caller)
			q.decode(edits, &r.Edits)
			records = append(records, r)
		})
	return records
}
