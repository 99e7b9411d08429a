package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The modes of the files that are written, before the umask.
const (
	private os.FileMode = 0o600 // like the store, as it tells who changed what
	public  os.FileMode = 0o666 // for metrics, which node_exporter reads as another user
)

// writeWhole gives write a hidden file beside path, which takes its place once it is whole, so that nobody reads half of it.
func writeWhole(path string, mode os.FileMode, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return writeThrough(path, mode, write)
	}
	folder, prefix := filepath.Dir(path), "."+filepath.Base(path)+"."
	removeLeftovers(folder)
	partial := filepath.Join(folder, prefix+rand.Text()[:8]+partialEnding)
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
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

// writeThrough serves for a device, a pipe or a link, which must not be replaced.
func writeThrough(path string, mode os.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		_ = file.Chmod(info.Mode() & mode) // Another user's file keeps the mode that its owner chose.
	}
	return errors.Join(write(file), file.Close())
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
