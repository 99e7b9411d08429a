package storage

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"aksdrift/model"
)

// Documents of one kind, such as load balancers of about one size, differ little. The first that is stored becomes the
// kind's dictionary, against which the rest take a quarter of the room. Their codec is this prefix and the dictionary's ID.
const dictionaryCodec = codec + ":"

const (
	// Below smallestWithDictionary there is little to gain, and beyond largestDictionary little more.
	smallestWithDictionary = 512
	largestDictionary      = 64 << 10
	// mostDictionaries bounds those in memory, each of which takes about a megabyte once it is in use.
	mostDictionaries = 48
)

// dictionary never changes, since its ID is a hash of its content.
type dictionary struct {
	encoder func() *zstd.Encoder
	decoder func() *zstd.Decoder
}

// Neither constructor can fail with these options.
func newDictionary(content []byte) *dictionary {
	return &dictionary{
		encoder: sync.OnceValue(func() *zstd.Encoder {
			e, _ := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(1, content), zstd.WithEncoderLevel(zstd.SpeedFastest),
				zstd.WithWindowSize(256<<10), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
			return e
		}),
		decoder: sync.OnceValue(func() *zstd.Decoder {
			d, _ := zstd.NewReader(nil, zstd.WithDecoderDictRaw(1, content), zstd.WithDecoderConcurrency(2))
			return d
		}),
	}
}

// dictionary returns the one that a codec names, or nil for a codec with none. It may query.
func (q *session) dictionary(name string) *dictionary {
	digits, has := strings.CutPrefix(name, dictionaryCodec)
	if !has {
		return nil
	}
	if d, cached := q.store.dictionaries.Get(name); cached {
		return d
	}
	var content []byte
	id, err := strconv.ParseInt(digits, 36, 64)
	if err != nil || !q.one("SELECT data FROM dictionaries WHERE id = $1", list(id), &content) {
		q.check(fmt.Errorf("the dictionary of the codec %q is missing", name))
		return nil
	}
	d := newDictionary(q.unpack(codec, content))
	q.store.dictionaries.Add(name, d)
	return d
}

// packLike compresses data against the dictionary of its kind, which it becomes if there is none. It returns the codec too.
func (q *session) packLike(kind string, data []byte) (string, []byte) {
	if len(data) < smallestWithDictionary {
		return codec, pack(data)
	}
	name, known := q.codecs[kind]
	if !known {
		var id int64
		if !q.one("SELECT id FROM dictionaries WHERE kind = $1", list(model.ValidText(kind)), &id) {
			content := data[:min(len(data), largestDictionary)]
			id = model.Digest(kind, string(content))
			row := newTable("dictionaries", "id, kind, codec, data")
			row.add(id, kind, dictionaryCodec+strconv.FormatInt(id, 36), pack(content))
			q.insert(row)
		}
		name = dictionaryCodec + strconv.FormatInt(id, 36)
		q.codecs[kind] = name
	}
	d := q.dictionary(name)
	if d == nil {
		return codec, []byte{} // The session has failed.
	}
	return name, d.encoder().EncodeAll(data, make([]byte, 0, len(data)/16))
}

// unpackWith is unpack for data that may have a dictionary.
func (q *session) unpackWith(d *dictionary, name string, data []byte) []byte {
	if d == nil {
		return q.unpack(name, data)
	}
	plain, err := d.decoder().DecodeAll(data, nil)
	q.check(err)
	return plain
}

func (q *session) sweepDictionaries() {
	q.exec("DELETE FROM dictionaries WHERE codec NOT IN (SELECT codec FROM bodies UNION SELECT codec FROM listings)")
}
