package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
)

func describe(text io.Reader) []string {
	var records []string
	err := SplitJSON(text, func(r Record) error {
		records = append(records, fmt.Sprintf("%d %s %q %v", r.Kind, r.Place(), r.Data, r.Err))
		return nil
	})
	return append(records, fmt.Sprint(err))
}

func FuzzFramingIgnoresHowBytesArrive(f *testing.F) {
	for _, seed := range []string{
		`{"a":"\\\"}"}` + "\n" + `{"a":[1,{"b":"]"}]}`, `{"value":[{"a":1},2,{"b":"` + "\\\n" + `{"c":3}`,
		`{"tables":[{"rows":[[1]],"columns":[{"name":"a"}]}]}`, "[\n  {\n    \"a\": [\n  {\n  }\n]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, trickled := describe(strings.NewReader(text)), describe(iotest.OneByteReader(strings.NewReader(text)))
		if !slices.Equal(whole, trickled) {
			t.Errorf("at once: %q\nbyte by byte: %q", whole, trickled)
		}
	})
}

func FuzzAnyTextSurvivesAsAValue(f *testing.F) {
	f.Add("a\"\n,{\"b\":\\")
	f.Add("\"\"\n\",\n")
	f.Fuzz(func(t *testing.T, value string) {
		object, _ := json.Marshal(map[string][]string{"a": {value}})
		row := `x,"` + strings.ReplaceAll(value, `"`, `""`) + "\"\n"
		for text, record := range map[string]string{
			fmt.Sprintf(`{"value":[%s,%[1]s]}`, object): string(object),
			"a,b\n" + row + row:                         row,
		} {
			var got []string
			err := Split(strings.NewReader(text), func(cells []string, _ [][]string) []string { return cells }, func(r Record) error {
				if r.Kind != Envelope {
					got = append(got, string(r.Data))
				}
				return r.Err
			})
			if err != nil || !slices.Equal(got, []string{record, record}) {
				t.Errorf("%q gives %q, %v", text, got, err)
			}
		}
	})
}

func TestGzipMayExpandOnlySoFar(t *testing.T) {
	var file bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&file, gzip.BestCompression)
	_, _ = writer.Write(make([]byte, 8<<20))
	_ = writer.Close()
	packed := &counter{Reader: &file}
	unpacked, _ := gzip.NewReader(packed)
	n, err := io.Copy(io.Discard, &expansion{unpacked: counter{Reader: unpacked}, packed: packed, floor: 1 << 20})
	if !errors.Is(err, errExpansion) || n < 1<<20 {
		t.Errorf("read %d bytes, with %v", n, err)
	}
}
