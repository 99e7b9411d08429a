package diffing

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"aksdrift/internal/arm"
)

//go:embed catalog/*.tsv
var catalogFiles embed.FS

// versionSet has one bit for each API version of a type, oldest first.
type versionSet [4]uint64

func (s *versionSet) add(i int)     { s[i/64] |= 1 << (i % 64) }
func (s versionSet) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

// within reports whether s holds some version, and only versions that outer holds too.
func (s versionSet) within(outer versionSet) bool {
	for i := range s {
		if s[i]&^outer[i] != 0 {
			return false
		}
	}
	return s != versionSet{}
}

var shapes = map[rune]kind{'b': kindBool, 'i': kindNumber, 's': kindString, 'e': kindString, 'o': kindObject, 'a': kindArray}

// loadCatalog reads the format that diffing/catalogen writes.
func (t *resourceType) loadCatalog() error {
	data, err := catalogFiles.ReadFile("catalog/" + arm.Name(t.name) + ".tsv")
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Such a type is compared by its rules alone, and no difference is put down to an API version.
	} else if err != nil {
		return err
	}
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case strings.HasPrefix(line, "#"):
		case cells[0] == "versions":
			t.versions = cells[1:]
		case len(cells) != 3:
			return fmt.Errorf("catalog line %q has not three cells", line)
		default:
			if err := t.root.at(Path(cells[0]))[0].describe(cells[1], cells[2]); err != nil {
				return fmt.Errorf("catalog line %q: %w", line, err)
			}
		}
	}
	t.root.cataloged = true
	t.root.versions = t.versionsWhere(func(string) bool { return true })
	return nil
}

func (f *field) describe(flags, ranges string) error {
	f.cataloged = true
	for _, flag := range flags {
		f.shape = max(f.shape, shapes[flag])
		f.caseless = f.caseless || flag == 'e'
		f.readOnly = f.readOnly || flag == 'r'
	}
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		if err != nil {
			return err
		}
		last, err := strconv.Atoi(to)
		if err != nil {
			return err
		}
		for i := first; i <= last; i++ {
			f.versions.add(i)
		}
	}
	return nil
}

// inNoSchema reports whether f is a property of Azure's that the catalog lacks, as one of a newer API version.
func (f *field) inNoSchema() bool { return !f.cataloged && f.userData == 0 }

func (t *resourceType) versionsWhere(keep func(version string) bool) versionSet {
	var set versionSet
	for i, version := range t.versions {
		if keep(version) {
			set.add(i)
		}
	}
	return set
}

// APIVersions returns those that the catalog knows of a resource type, oldest first.
func APIVersions(typeName string) []string {
	t := targetOf(typeName)
	return slices.Clone(t.versions)
}

func stable(version string) bool { return len(version) == len("2006-01-02") }

// versionsLike returns the versions that a stated one surely shows the common paths of: itself, or else the stable
// ones on either side. Of a version older than the catalog nothing is sure.
func (t *resourceType) versionsLike(stated string) versionSet {
	var set versionSet
	at, found := slices.BinarySearch(t.versions, stated)
	if found {
		set.add(at)
		return set
	}
	for i := at - 1; i >= 0 && set == (versionSet{}); i-- {
		if stable(t.versions[i]) {
			set.add(i)
		}
	}
	if next := slices.IndexFunc(t.versions[at:], stable); next >= 0 && set != (versionSet{}) {
		set.add(at + next)
	}
	return set
}

// inferVersions returns the versions that lack the fewest of the fields that a document shows, so that one property
// sent out of its time does not rule every version out.
func (t *resourceType) inferVersions(shown map[versionSet]int) versionSet {
	var best versionSet
	fewest := -1
	for i := range t.versions {
		lacks := 0
		for versions, fields := range shown {
			if !versions.has(i) {
				lacks += fields
			}
		}
		if fewest < 0 || lacks < fewest {
			best, fewest = versionSet{}, lacks
		}
		if lacks == fewest {
			best.add(i)
		}
	}
	return best
}
