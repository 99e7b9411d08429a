package decode_test

import (
	"fmt"
	"testing"

	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/test/scenario"
)

func TestARecordIsPartialWhereverItSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		properties, attributes, paths, path string
		want                                bool
	}{
		"whole":               {attributes: `"changesCount":1,"isTruncated":"false",`},
		"more than it lists":  {attributes: `"changesCount":2,`, want: true},
		"a count as text":     {attributes: `"changesCount":"2",`, want: true},
		"in its attributes":   {attributes: `"isTruncated":true,`, want: true},
		"in its properties":   {properties: `"isTruncated":"True",`, want: true},
		"among its paths":     {paths: `"isTruncated":"true",`, want: true},
		"on one of its paths": {path: `"isTruncated":"true",`, want: true},
	} {
		row := fmt.Sprintf(`{"properties":{%s"targetResourceId":%q,"changeType":"Update",
			"changeAttributes":{%s"timestamp":"2026-03-16T09:00:00Z"},"changes":{%s"tags.a":{%s"newValue":"b"}}}}`,
			c.properties, scenario.Cluster, c.attributes, c.paths, c.path)
		item := new(decode.Decoder).Decode(frame.Record{Kind: frame.Object, Data: []byte(row)})[0]
		if item.Err != nil {
			t.Fatalf("%s: %v", name, item.Err)
		}
		if r := item.Change; r.Partial() != c.want || len(r.Edits) != 1 {
			t.Errorf("%s: partial is %t, with %d paths", name, r.Partial(), len(r.Edits))
		}
	}
}
