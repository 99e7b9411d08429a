package findings

var rules []rule
