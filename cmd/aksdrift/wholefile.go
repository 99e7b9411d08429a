package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// writeWhole gives write a hidden file beside path, which takes its place once it is whole, so that nobody reads half of it.
func writeWhole(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// A device, pipe or link must be written through, and not replaced.
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	folder, prefix := filepath.Dir(path), "."+filepath.Base(path)+"."
	removeLeftovers(folder)
	partial := filepath.Join(folder, prefix+strconv.Itoa(os.Getpid())+partialEnding)
	file, err := os.Create(partial)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial)
	err = write(file)
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

const partialEnding = ".aksdrift-partial"

// abandonedAfter is how long a hidden file must have lain untouched to be that of a run that was killed.
const abandonedAfter = time.Hour

// removeLeftovers removes what killed runs left in a folder, under any name, since exports are often named by date.
// What cannot be removed costs only room.
func removeLeftovers(folder string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), ".") || !strings.HasSuffix(file.Name(), partialEnding) {
			continue
		}
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
