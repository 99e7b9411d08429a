package diffing

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"aksdrift/internal/arm"
)

// Body is a request, a response or a read resource, fit to be stored.
type Body struct {
	// Key is the SHA-256 of Data or, where there is a Fault, of it and Size.
	Key [sha256.Size]byte
	// Data is compact JSON with secrets masked and Azure's etags blanked. It is nil where only the key was loaded.
	Data []byte
	// Fault is why the body could not be parsed. Such a body cannot be masked either, so only its Size is kept.
	Fault string
	Size  int
}

// NewBody returns the Body for data that is clean already, or for a fault in a body of some size.
func NewBody(data []byte, fault string, size int) *Body {
	if fault != "" {
		return &Body{Key: sha256.Sum256(fmt.Appendf(nil, "%s %d", fault, size)), Fault: fault, Size: size}
	}
	return &Body{Key: sha256.Sum256(data), Data: data, Size: len(data)}
}

// MarshalText writes the key alone, by which archives refer to a body.
func (b *Body) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b.Key[:]), nil }

// UnmarshalText reads a key.
func (b *Body) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(b.Key)) {
		return fmt.Errorf("%q is no key of a body", text)
	}
	_, err := hex.Decode(b.Key[:], text)
	return err
}

// parseBody returns the object that a body holds, or an *UnreadableError.
func parseBody(data []byte) (*node, error) {
	root, err := parseJSON(data)
	switch {
	case root.hidden() || string(data) == mask:
		return nil, &UnreadableError{Masked, errors.New("the whole body is masked")}
	case errors.Is(err, errTooManyValues):
		return nil, &UnreadableError{TooLarge, err}
	case errors.Is(err, io.ErrUnexpectedEOF),
		err != nil && bytes.HasPrefix(data, []byte("{")) && !bytes.HasSuffix(bytes.TrimSpace(data), []byte("}")):
		return nil, &UnreadableError{Truncated, err}
	case errors.Is(err, io.EOF):
		return nil, &UnreadableError{Malformed, errors.New("there is no JSON in it")}
	case err != nil:
		return nil, &UnreadableError{Malformed, err}
	case root.kind == kindString:
		return parseBody([]byte(root.text)) // The log holds bodies as strings, and people paste them so.
	case root.kind != kindObject:
		return nil, &UnreadableError{Malformed, errors.New("it is no JSON object")}
	}
	return root, nil
}

// Cleaner turns raw bodies into Bodies, and parses only once those that differ in nothing but etags. The zero
// Cleaner is ready, and is safe for concurrent use.
type Cleaner struct {
	mu     sync.Mutex
	recent *simplelru.LRU[uint64, *Body]
	bytes  int
}

const maxRecentBytes = 24 << 20

// Clean returns the body of the resource with this ID, or nil for an empty one. It does not keep text.
func (c *Cleaner) Clean(resourceID string, text []byte) *Body {
	return c.clean(resourceID, text, false)
}

// CleanQuoted is Clean for a body that is still a JSON string literal, quotes included.
func (c *Cleaner) CleanQuoted(resourceID string, literal []byte) *Body {
	return c.clean(resourceID, literal, true)
}

func (c *Cleaner) clean(resourceID string, text []byte, quoted bool) *Body {
	typeName := arm.Type(resourceID)
	sum, etags := sumWithoutEtags(typeName, text, quoted)
	if body, known := c.recall(sum); known {
		return body
	}
	if quoted {
		text, _ = jsontext.AppendUnquote(make([]byte, 0, len(text)), text) // What cannot be unquoted will not parse.
	}
	if len(bytes.TrimSpace(text)) == 0 || string(text) == "null" {
		return nil
	}
	root, err := parseBody(text)
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
		return NewBody(nil, unreadable.Reason, len(text))
	}
	t := targetOf(typeName)
	if flattened(t.document(), root) {
		root = unflatten(t.document(), root)
	}
	s := scrubber{blankEtags: true}
	s.scrub(t.document(), root)
	body := NewBody(appendJSON(make([]byte, 0, len(text)), root), "", 0)
	// The scan knows no structure. Had it skipped a user's tag named etag, it would have skipped more than this.
	if s.blanked == etags {
		c.remember(sum, body)
	}
	return body
}

func (c *Cleaner) recall(sum uint64) (*Body, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		c.recent, _ = simplelru.NewLRU[uint64, *Body](math.MaxInt, nil) // Bytes bound it, and not a count.
	}
	return c.recent.Get(sum)
}

func (c *Cleaner) remember(sum uint64, body *Body) {
	const overhead = 200
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent.Contains(sum) {
		return
	}
	c.recent.Add(sum, body)
	c.bytes += cap(body.Data) + overhead
	for c.bytes > maxRecentBytes {
		_, oldest, _ := c.recent.RemoveOldest()
		c.bytes -= cap(oldest.Data) + overhead
	}
}

// sumWithoutEtags hashes a body's text but for the GUIDs that follow a member named etag, and counts those.
func sumWithoutEtags(typeName string, text []byte, quoted bool) (sum uint64, etags int) {
	sum = maphash.String(seed, typeName)
	mix := func(part []byte) { sum = combine(sum, maphash.Bytes(seed, part)) }
	ending := []byte(`g":`)
	if quoted {
		ending = []byte(`g\":`)
	}
	start := 0
	for at := 0; ; {
		found := bytes.Index(text[at:], ending)
		if found < 0 {
			mix(text[start:])
			return sum, etags
		}
		name := text[max(0, at+found-len(`"eta`)) : at+found]
		at += found + len(ending)
		if !bytes.EqualFold(name, []byte(`"eta`)) {
			continue
		}
		guid := at
		for guid < len(text) && strings.IndexByte(` \"W/`, text[guid]) >= 0 {
			guid++
		}
		if len(text)-guid >= guidLength && isGUID(text[guid:]) {
			mix(text[start:guid])
			start, at, etags = guid+guidLength, guid+guidLength, etags+1
		}
	}
}

// KeyText returns the key as text, to compare or hash. It is empty for no body.
func (b *Body) KeyText() string {
	if b == nil {
		return ""
	}
	return string(b.Key[:])
}
