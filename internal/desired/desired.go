// Package desired compares what files declare of AKS clusters with what is known of them in Azure.
package desired

import (
	"errors"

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

// Drift is what one source declares of one cluster, against Azure.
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

// Check reads the files together and compares each declaration with its cluster.
func Check(files []File, clusters []Cluster, tie string) (Report, error) {
	return Report{}, errors.New("no format of declared state is read yet")
}
