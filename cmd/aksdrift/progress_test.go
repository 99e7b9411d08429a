package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"aksdrift/collector"
	"aksdrift/model"
)

func TestStatusLineStaysUnderMessagesAndLeavesNoTrace(t *testing.T) {
	var terminal strings.Builder
	line := &statusLine{app: &app{stderr: &terminal}}
	shown := func() (lines []string) {
		for written := range strings.SplitSeq(terminal.String(), "\n") {
			erased := strings.Split(written, "\r\x1b[K")
			lines = append(lines, erased[len(erased)-1])
		}
		return lines
	}
	line.begin()
	line.progress(collector.Reading{Feed: model.FeedChanges, Scope: "/subscriptions/a", Err: errors.New("refused")}, 1, 2)
	line.warn("odd row")
	want := []string{"aksdrift: changes of /subscriptions/a: refused",
		"aksdrift: warning: odd row", "Reading from Azure: 1 of 2 sources done"}
	if got := shown(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	line.end()
	if got := shown(); got[2] != "" {
		t.Errorf("the line still reads %q", got[2])
	}
}
