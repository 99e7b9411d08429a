package frame

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Gzip may expand to expansionFloor plus expansionRatio times its size. Logs reach about a hundredfold, and
// the format a thousandfold.
const (
	expansionFloor = 1 << 30
	expansionRatio = 400
)

var errExpansion = errors.New("gzip expands past 1 GB plus 400 times its size; unpack it first if that is right")

// Text returns the content of a saved file as UTF-8, unpacking gzip.
func Text(file io.Reader) (io.Reader, error) {
	packed := &counter{Reader: file}
	buffered := bufio.NewReaderSize(packed, bufferSize)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var content io.Reader = buffered
	if bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("unpacking gzip: %w", err)
		}
		content = &expansion{unpacked: counter{Reader: unpacked}, packed: packed, floor: expansionFloor}
	}
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop)), nil
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// expansion reads unpacked until it has outgrown packed.
type expansion struct {
	unpacked counter
	packed   *counter
	floor    int64
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.unpacked.bytes > e.floor+expansionRatio*e.packed.bytes {
		return 0, errExpansion
	}
	n, err := e.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("unpacking gzip: %w", err)
	}
	return n, err
}
