package masking_test

import (
	"testing"

	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/model/masking"
)

func TestAStoredChangeLosesOnlyWhatMayBeASecret(t *testing.T) {
	for _, c := range []struct{ path, value, want string }{
		{"settings.env[DB_PASSWORD].value", "hunter2", `settings.env[DB_PASSWORD].value "******"`},
		{"settings.env[0].value", "hunter2", `settings.env[0].value "******"`},
		{"settings.env[REGION].value", "west", `settings.env[REGION].value "west"`},
		{"settings.args[hunter2]", "hunter2", `settings.args[******] "******"`},
		{"settings.args[--verbose]", "--verbose", `settings.args[--verbose] "--verbose"`},
		{"settings.chart[image.tag]", "v2", `settings.chart[image.tag] "v2"`},
		{"proxies[me:hunter2@proxy:3128]", "me:hunter2@proxy:3128", `proxies[me:******@proxy:3128] "me:******@proxy:3128"`},
		{"authorizedIPRanges[10.0.0.0/8]", "10.0.0.0/8", `authorizedIPRanges[10.0.0.0/8] "10.0.0.0/8"`},
	} {
		change := model.Change{Path: diffing.Path(c.path), After: diffing.TextValue(c.value)}
		masking.Change(&change)
		if got := string(change.Path) + " " + change.After.String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
