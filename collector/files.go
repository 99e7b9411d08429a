package collector

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aksdrift/collector/internal/frame"
)

const stdinPath = "-"

var (
	// In a folder, a file with one of dataExtensions must hold evidence, and one with proseExtensions is not opened.
	// Any other is read if its form is known.
	dataExtensions  = []string{".json", ".jsonl", ".ndjson", ".csv"}
	proseExtensions = []string{".md", ".yaml", ".yml", ".html", ".go", ".sh", ".ps1", ".tf", ".bicep", ".tfstate", ".db"}
)

// input is one file to read.
type input struct {
	path string
	// optional tells that the file is passed over if its form is not known.
	optional bool
	// err is why a folder could not be listed.
	err error
}

func (in input) name() string {
	if in.path == stdinPath {
		return "standard input"
	}
	return in.path
}

func findInputs(paths []string) ([]input, error) {
	var inputs []input
	for _, path := range paths {
		if path != stdinPath {
			info, err := os.Stat(path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, withoutPath(err))
			}
			if info.IsDir() {
				inputs = appendFolder(inputs, path)
				continue
			}
		}
		inputs = append(inputs, input{path: path})
	}
	return inputs, nil
}

// appendFolder follows links to files, and not those to folders, which may loop.
func appendFolder(inputs []input, folder string) []input {
	entries, err := os.ReadDir(folder)
	if err != nil {
		inputs = append(inputs, input{path: folder, err: err})
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(entry.Name()), ".gz"))
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			inputs = appendFolder(inputs, path)
		case !slices.Contains(proseExtensions, extension):
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				inputs = append(inputs, input{path: path, optional: !slices.Contains(dataExtensions, extension)})
			}
		}
	}
	return inputs
}

// read gives the file's content, as UTF-8, to use.
func (in input) read(stdin io.Reader, use func(text io.Reader) error) error {
	content := stdin
	switch {
	case in.err != nil:
		return withoutPath(in.err)
	case in.path != stdinPath:
		file, err := os.Open(in.path)
		if err != nil {
			return withoutPath(err)
		}
		defer file.Close()
		content = file
	case stdin == nil:
		return errors.New("there is none to read")
	}
	text, err := frame.Text(content)
	if err == nil {
		err = use(text)
	}
	return withoutPath(err)
}

func withoutPath(err error) error {
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) {
		return failed.Err
	}
	return err
}

// ReadDocument returns one saved document of up to 16 MB as UTF-8, unpacking gzip. The path "-" reads stdin.
func ReadDocument(path string, stdin io.Reader) ([]byte, error) {
	var document []byte
	in := input{path: path}
	err := in.read(stdin, func(text io.Reader) (err error) {
		if document, err = io.ReadAll(io.LimitReader(text, frame.MaxRecord+1)); len(document) > frame.MaxRecord {
			return errors.New("the document is larger than 16 MB")
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.name(), err)
	}
	return document, nil
}
