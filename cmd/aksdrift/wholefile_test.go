package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestOnlyWholeFilesAndThoseOfRunningWritersStay(t *testing.T) {
	folder := t.TempDir()
	ages := map[string]time.Duration{".old.gz.1" + partialEnding: 2 * abandonedAfter,
		".running.gz.2" + partialEnding: 0, ".profile": 2 * abandonedAfter, "out": 0}
	for name, age := range ages {
		path, at := filepath.Join(folder, name), time.Now().Add(-age)
		if err := errors.Join(os.WriteFile(path, []byte("before"), 0o600), os.Chtimes(path, at, at)); err != nil {
			t.Fatal(err)
		}
	}
	out := filepath.Join(folder, "out")
	err := writeWhole(out, private, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
	if text, _ := os.ReadFile(out); !errors.Is(err, io.ErrUnexpectedEOF) || string(text) != "before" {
		t.Errorf("a failed write gave %v and left %q", err, text)
	}
	files, err := os.ReadDir(folder)
	var names []string
	for _, file := range files {
		names = append(names, file.Name())
	}
	if want := []string{".profile", ".running.gz.2" + partialEnding, "out"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("the folder has %q (%v)", names, err)
	}
}
