package model

// Notice records that a finding has been posted, so that it is not posted again.
type Notice struct {
	// Key names the finding and where it went.
	Key  string `json:"key"`
	Time Time   `json:"time,omitzero"`
	// Data is what the receiver needs to be told later that the finding is resolved.
	Data string `json:"data,omitempty"`
}

// FormerID is an ID that an entry had before more evidence came. It still finds the entry.
type FormerID struct {
	ID    string `json:"id"`
	Entry string `json:"entry"`
}

// Acknowledgement records that someone has reviewed an entry or a finding.
type Acknowledgement struct {
	// ID is that of the entry or the finding.
	ID string `json:"id"`
	// Series is empty for an entry. For a finding it is the ID of the first finding of the same rule, resource and path.
	Series string `json:"series,omitempty"`
	// From and Through are the times of the first and last evidence that it covers. Later evidence is a new finding.
	From    Time `json:"from"`
	Through Time `json:"through"`
	// Resource is what the entry or finding is about.
	Resource string `json:"resource"`
	By       string `json:"by"`
	Time     Time   `json:"time"`
	Reason   string `json:"reason"`
}
