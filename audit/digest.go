package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"aksdrift/diffing"
)

func sum(parts ...string) [sha256.Size]byte {
	text := make([]byte, 0, 768)
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	return sha256.Sum256(text)
}

// Digest hashes texts into a number that is the same in every store and release.
//
// Deprecated: only aksdrift itself needs this.
func Digest(parts ...string) int64 {
	hash := sum(parts...)
	return int64(binary.BigEndian.Uint64(hash[:]))
}

func entryID(parts ...string) string {
	hash := sum(parts...)
	return hex.EncodeToString(hash[:8])
}

func itoa[T ~int | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func keyOf(body *diffing.Body) string {
	if body == nil {
		return ""
	}
	return string(body.Key[:])
}

// Digest is equal for identical rows.
//
// Deprecated: only aksdrift itself needs this.
func (e *Event) Digest() int64 {
	c := e.Caller
	return Digest(itoa(e.Time), itoa(e.Source), e.Resource, e.Operation, string(e.Status), itoa(e.Code), e.Correlation,
		c.ID, c.AppID, c.Type, c.Identity, c.Client, e.APIVersion, e.Message, keyOf(e.Request), keyOf(e.Response))
}

// Digest is equal for identical records.
//
// Deprecated: only aksdrift itself needs this.
func (r *Record) Digest() int64 { return r.digestWith(r.content()) }

func (r *Record) digestWith(content int64) int64 {
	c := r.Caller
	return Digest(itoa(r.Time), r.Resource, r.Correlation, c.ID, c.AppID, c.Type, c.Identity, c.Client, itoa(content))
}

// content is equal for records that tell of the same thing.
func (r *Record) content() int64 {
	parts := []string{string(r.Type)}
	for _, edit := range r.Edits {
		parts = append(parts, edit.Path, strconv.FormatBool(edit.Truncated))
		for _, value := range []*string{edit.Previous, edit.New} {
			if value == nil {
				parts = append(parts, "")
			} else {
				parts = append(parts, "="+*value)
			}
		}
	}
	return Digest(parts...)
}
