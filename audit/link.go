package audit

// Link ties a history, a resource group or an identity to a cluster. All its text is lower-cased.
type Link struct {
	Subject string `json:"subject"`
	Target  string `json:"target"`
	Tie     Tie    `json:"tie"`
}

// Tie is the ground of a Link. Of several for one history, the lowest wins. Its numbers are stored.
type Tie int

// The grounds of a link.
const (
	TieSelf         Tie = iota // the subject is the cluster
	TieNodeGroup               // the cluster names the subject as its node resource group
	TieTags                    // the subject's tags name the cluster
	TieReference               // the cluster refers to the subject
	TieWriter                  // the cluster's own identity wrote to the subject
	TieSubnet                  // the target is no cluster but a resource, such as a subnet, whose clusters the subject serves
	TieName                    // the subject's group is named MC_group_cluster_location
	TieIdentity                // the subject is the object or application ID of the cluster's identity
	TieNodeIdentity            // the subject is the object ID of the identity of the cluster's kubelet, or of an add-on
	TiePrincipal               // the target is no cluster but the object ID to which the subject assigns a role
)
