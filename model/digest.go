package model

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
)

// Digest hashes texts into a number that is the same in every store and release.
func Digest(parts ...string) int64 {
	text := make([]byte, 0, 768)
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	hash := sha256.Sum256(text)
	return int64(binary.BigEndian.Uint64(hash[:]))
}

func itoa[T ~int | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// Digest is equal for identical rows.
func (e *Event) Digest() int64 {
	c := e.Caller
	return Digest(itoa(e.Time), itoa(e.Source), e.Resource, e.Operation, string(e.Status), itoa(e.Code), e.Correlation,
		c.ID, c.AppID, c.Type, c.Identity, c.Client, e.APIVersion, e.Message, e.Request.KeyText(), e.Response.KeyText())
}

// Digest is equal for identical records.
func (r *Record) Digest() int64 { return r.DigestWith(r.ContentDigest()) }

// DigestWith is Digest for a caller that has the ContentDigest at hand.
func (r *Record) DigestWith(content int64) int64 {
	c := r.Caller
	return Digest(itoa(r.Time), r.Resource, r.Correlation, c.ID, c.AppID, c.Type, c.Identity, c.Client, itoa(content))
}

// ContentDigest is equal for records that tell of the same thing.
func (r *Record) ContentDigest() int64 {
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
