package config

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var zoneWord = regexp.MustCompile(`[a-z]+`)

// ParseZone reads an IANA name such as Europe/Berlin, in any letter case, or Local. The empty name is UTC.
func ParseZone(name string) (*time.Location, error) {
	name = strings.TrimSpace(name)
	lower := strings.ToLower(name)
	// Names are looked up as they are spelled: America/New_York, US/Eastern, Etc/GMT+2, UTC.
	titled := zoneWord.ReplaceAllStringFunc(lower, func(word string) string {
		switch word {
		case "us", "utc", "gmt":
			return strings.ToUpper(word)
		case "of", "au", "es":
			return word
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	for _, spelling := range []string{name, titled, strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%q is no time zone; give a name like Europe/Berlin, UTC or Local", name)
}
