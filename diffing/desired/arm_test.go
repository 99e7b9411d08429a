package desired

import "testing"

func template(parameters, resources string) string {
	return `{"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
	// Templates may have comments.
	"parameters": {` + parameters + `}, /* of both kinds */ "resources": [` + resources + `]}`
}

func parameterFile(parameters string) string {
	return `{"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#", "parameters": {` +
		parameters + `}}`
}

func armCluster(properties string) string {
	return `{"type": "Microsoft.ContainerService/managedClusters", "name": "[parameters('n')]", "properties": {` + properties +
		`}}`
}

func armPoolNamed(name, more string) string {
	return `{"type": "Microsoft.ContainerService/managedClusters/agentPools", "name": "` + name + `", ` + more + `}`
}

func TestARM(t *testing.T) {
	const books = `"n": {"defaultValue": "books"}`
	const onePool = `"agentPoolProfiles": [{"name": "sys"}]`
	prefixed := template(books+`, "p": {"defaultValue": "old"}`, armCluster(`"dnsPrefix": "[parameters('P')]"`))
	export := template(`"n": {}`, armCluster(onePool)+","+armPoolNamed("[concat(parameters('n'), '/cheap')]",
		`"properties": {"maxCount": 5}`))
	run(t, []scenario{
		{why: "a resource as Azure shows it", files: []string{"a.json", prodJSON}, azure: []string{`"count": 7`, `"count": 8`}},
		{why: "as the CLI prints it", files: []string{"a.json",
			`[{"id": "` + prodID + `", "name": "books", "dnsPrefix": "x", "enableRbac": null}]`},
			want: []string{`dnsPrefix "x" -> "books"`}},
		{why: "a null parameter leaves the default",
			files: []string{"a.json", prefixed, "p.json", parameterFile(`"p": {"value": null}`)},
			want:  []string{`dnsPrefix "old" -> "books"`}},
		{why: "a parameter's value is no expression",
			files: []string{"a.json", prefixed, "p.json", parameterFile(`"p": {"value": "[x()]"}`)},
			want:  []string{`dnsPrefix "[x()]" -> "books"`}},
		{why: "parameter files go to the template that they are named after",
			files: []string{"a.json", prefixed, "b.json", prefixed, "a.parameters.json",
				parameterFile(`"p": {"value": "books"}`)},
			want: []string{`dnsPrefix "old" -> "books"`}},
		{why: "parameter files complete each other",
			files: []string{"a.json", prefixed, "p.json", parameterFile(`"p": {"value": "books"}`), "q.json",
				parameterFile(`"n": {"value": "books"}`)}},
		{why: "or are separate deployments",
			files: []string{"a.json", prefixed, "p.json", parameterFile(`"p": {"value": "books"}`), "q.json",
				parameterFile(`"n": {"value": "films"}, "p": {"value": "x"}`)},
			want: []string{"? managedClusters/films untied"}},
		{why: "an export has no name", files: []string{"a.json", export}, note: "--cluster",
			want: []string{"? managedClusters/? untied", "? agentPools/?/cheap untied"}},
		{why: "until one is chosen", files: []string{"a.json", export}, chosen: []string{prodID},
			want: []string{"pools[cheap].maxCount 5 -> 9"}},
		{why: "which cannot stand for two", files: []string{"a.json", template(`"n": {}`, armCluster("")+","+armCluster(""))},
			chosen: []string{prodID},
			want:   []string{"? managedClusters/? untied", "? managedClusters/? untied"}},
		{why: "symbolic names, an existing cluster and a nested pool",
			files: []string{"a.json", `{"contentVersion": "1", "languageVersion": "2.0", "resources": {"c": {"existing": true,
				"name": "books",
				"type": "Microsoft.ContainerService/managedClusters", "resources": [{"type": "agentPools", "name": "sys",
					"properties": {"count": 4}}]}}}`},
			want: []string{"pools[sys].count 4 -> 3"}},
		{why: "a module with its own parameters and group", twin: true,
			files: []string{"a.json", template(`"outer": {"defaultValue": "books"}`,
				`{"type": "Microsoft.Resources/deployments", "name": "m", "resourceGroup": "rg-test",
				"properties": {"expressionEvaluationOptions": {"scope": "inner"},
					"parameters": {"n": {"value": "[parameters('outer')]"}},
				"template": `+template(`"n": {}`, armCluster(`"dnsPrefix": "x"`))+`}}`)},
			want: []string{`dnsPrefix "x" -> "books"`}},
		{why: "a linked template may declare any pool",
			files: []string{"a.json", template(books,
				armCluster(onePool)+`, {"type": "Microsoft.Resources/deployments", "name": "m",
					"properties": {"templateLink": {}}}`)},
			want: []string{"? deployments/m untied", "? pools[cheap] pools-not-all-known"}, note: "linked template"},
		{why: "so may a loop", files: []string{"a.json",
			template(books, armCluster(onePool)+","+armPoolNamed("books/x", `"copy": {"count": 2}`))},
			want: []string{"? agentPools/books/x expression", "? pools[cheap] pools-not-all-known"}},
		{why: "a false condition deploys nothing",
			files: []string{"a.json", template(books, armCluster("")+","+armPoolNamed("books/x", `"condition": false`))}},
		{why: "a list with an unknown item is not checked",
			files: []string{"a.json", template(books,
				armCluster(`"apiServerAccessProfile": {"authorizedIPRanges": ["192.0.2.9", "[reference('ip').ipAddress]"]}`))},
			want: []string{"? apiServerAccessProfile.authorizedIPRanges expression"}},
		{why: "a label with an unknown value is not in excess",
			files: []string{"a.json", template(`"t": {}`,
				armPoolNamed("books/cheap", `"properties": {"nodeLabels": {"team": "[parameters('t')]", "a": "b"}}`))},
			want: []string{"? pools[cheap].nodeLabels.team no-value", `pools[cheap].nodeLabels.a "b" -> `}},
		{why: "secrets are not checked, wherever they go",
			files: []string{"a.json", template(books+`, "s": {"type": "secureString"}, "v": {"defaultValue": "x"}`,
				armCluster(`"dnsPrefix": "[concat('a', parameters('s'))]",
				"fqdnSubdomain": "[parameters('v')]", "servicePrincipalProfile": {"secret": "`+password+`"},
					"httpProxyConfig": {"httpProxy": "http://u:`+password+`@proxy.example"}`)),
				"p.json", parameterFile(`"s": {"value": "` + password + `"}, "v": {"reference": {"secretName": "x"}}`)},
			want: []string{"? dnsPrefix secret", "? fqdnSubdomain secret",
				`httpProxyConfig.httpProxy "http://u:******@proxy.example" -> `}},
	})
}
