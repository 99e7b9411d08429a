package storage

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// IsStoreFile reports whether a path leads, by any spelling or link, to the store at a location, to another SQLite file, or
// to a file that SQLite keeps beside one.
func IsStoreFile(path, location string) bool {
	path, location = followLinks(path), followLinks(filepath.Clean(location))
	for _, ending := range []string{"-wal", "-shm", "-journal"} {
		if sameFile(path, location+ending) {
			return true
		}
		if end := len(path) - len(ending); end > 0 && strings.EqualFold(path[end:], ending) && isDatabase(path[:end], location) {
			return true
		}
	}
	return isDatabase(path, location)
}

// isDatabase never opens the file at location, since closing it would release the locks that this process holds on it.
func isDatabase(path, location string) bool {
	if sameFile(path, location) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const header = "SQLite format 3\x00"
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header)))) // What cannot be read has no such header.
	return string(start) == header
}

// SameOnDisk reports whether two paths lead to one file that exists.
func SameOnDisk(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// sameFile also knows two names of a file that does not exist yet.
func sameFile(a, b string) bool {
	folderA, nameA := filepath.Split(a)
	folderB, nameB := filepath.Split(b)
	return SameOnDisk(a, b) || nameA == nameB && SameOnDisk(folderA+".", folderB+".")
}

// followLinks returns the name that writing to a path would write to, whether or not that exists.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path) // It is not cleaned, since the .. after a link is not the link's folder.
			target = folder + target
		}
		path = target
	}
	return path
}
