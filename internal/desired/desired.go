// Package desired compares what files declare of AKS clusters with what is known of them in Azure.
//
// A reader for each format turns documents into declarations, which have Resource Manager's shape. Each is tied to a
// cluster and handed to diffing. How a tool's names map to Azure's, and what AKS adds by itself, is data in mappings/.
package desired

import (
	"fmt"
	"slices"
	"strings"

	"aksdrift/diffing"
)

// File is one input. Its format is detected from Data, which is UTF-8.
type File struct {
	Name string
	Data []byte
}

// Cluster is a cluster that declarations can be tied to.
type Cluster struct {
	ID    string
	State *diffing.State
}

// Drift is what one source declares of one cluster, against Azure. Before is the declared value and After is Azure's.
// Changes and what is suppressed have Azure's paths; what is unknown goes by its declared name.
type Drift struct {
	// Resource is the cluster's ID, or "" where the declaration could not be tied to one.
	Resource string
	// Source names the file and its tool, such as "show.json (Terraform plan)".
	Source string
	diffing.Result
}

// Report is the outcome of a Check.
type Report struct {
	Drifts []Drift
	// Notes tell the reader how to take the drifts, and which files were passed over.
	Notes []string
}

// Check reads the files together and compares each declaration with its cluster. If tie is a cluster's ID, that
// cluster takes the declarations which do not name theirs, and those of other clusters are left out.
// It fails if a file is malformed, or if no file declares a cluster or a pool.
func Check(files []File, clusters []Cluster, tie string) (Report, error) {
	in, err := readFiles(files)
	if err != nil {
		return Report{}, err
	}
	declarations := slices.Concat(readARM(in), readTerraform(in), readASO(in), readRancher(in))
	in.notePassedOver()
	if len(declarations) == 0 {
		return Report{}, fmt.Errorf("no file declares an AKS cluster or pool as ARM JSON, `terraform show -json`, Azure Service Operator, CAPZ or Rancher does%s",
			strings.Join(append([]string{""}, in.notes...), "\n  "))
	}
	ties := tieAll(declarations, clusters, tie)
	report := Report{Notes: append(in.notes, ties.notes...)}
	for _, cluster := range clusters {
		report.Drifts = append(report.Drifts, compare(cluster, ties.tied[cluster.ID], ties.strayPools)...)
	}
	report.Drifts = append(report.Drifts, ties.untied...)
	return report, nil
}
