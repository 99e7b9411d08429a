package diffing_test

import (
	"strings"
	"testing"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

// A snapshot under an older version would leave unseen what newer clients set.
func TestSnapshotsUseTheNewestStableVersion(t *testing.T) {
	for _, described := range arm.Types() {
		stable := lists.Filter(diffing.APIVersions(described.Name), func(v string) bool { return !strings.HasSuffix(v, "preview") })
		if used := described.Read.APIVersion; used != "" && len(stable) > 0 && used != lists.Last(stable) {
			t.Errorf("%s is read under %s, and the catalog has %s", described.Name, used, lists.Last(stable))
		}
	}
}
