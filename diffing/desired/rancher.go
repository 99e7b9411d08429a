package desired

var rancherRules = embedded[rule]("rancher.yaml")

func readRancher(in *input) []declaration {
	var declarations []declaration
	for _, doc := range in.documents {
		name, config := rancherConfig(doc.object)
		if config == nil {
			continue
		}
		// Only null is unmanaged: an empty list or map asks for none.
		m := mapper{unset: nullOrBlank}
		body := m.apply(rancherRules(), name, config)
		declarations = append(declarations, declaration{
			source:  in.source(doc.file, "Rancher"),
			name:    name,
			cluster: address{group: config.text("resourceGroup"), name: config.text("clusterName")},
			whole:   true,
			body:    body,
			skipped: m.skipped,
		})
		in.note("Rancher overwrites the fields that it manages from Azure every five minutes, " +
			"so drift shows only in a saved copy or within that time.")
	}
	return declarations
}

// rancherConfig returns the config in a Cluster, an AKSClusterConfig or an answer of Rancher's API, and its name there.
func rancherConfig(doc object) (string, object) {
	switch {
	case doc.text("kind") == "AKSClusterConfig":
		return "spec", doc.at("spec")
	case doc.text("kind") == "Cluster":
		return "aksConfig", doc.at("spec.aksConfig")
	case doc.text("aksConfig.clusterName") != "" || doc.text("aksConfig.resourceGroup") != "" || doc.text("type") == "cluster":
		return "aksConfig", doc.at("aksConfig")
	}
	return "", nil
}
