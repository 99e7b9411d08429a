package desired

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

type terraformMappings struct {
	Pool    rule `yaml:"pool"`
	Cluster rule `yaml:"cluster"`
	Azapi   rule `yaml:"azapi"`
}

var terraformRules = embedded[terraformMappings]("terraform.yaml")

// terraformResource is one managed resource.
type terraformResource struct {
	address, kind string
	// stated holds its attributes as the file has them, to find its cluster by. In values, those that are secret or not yet known
	// are unchecked.
	stated, values object
}

func readTerraform(in *input) []declaration {
	var declarations []declaration
	for _, doc := range in.documents {
		if doc.get("terraform_version") != nil && doc.get("lineage") != nil {
			in.used[doc.file] = true
			in.note("Passed over %s, which is Terraform's own state file: give the output of `terraform show -json`.", doc.file)
		}
		if doc.get("format_version") == nil {
			continue
		}
		tool, root := "Terraform plan", doc.at("planned_values")
		isPlan := root != nil
		if !isPlan {
			tool, root = "Terraform state", doc.at("values")
		}
		found := terraformModule(root.at("root_module"), notYetKnown(doc.object))
		for _, d := range found {
			d.source = in.source(doc.file, tool)
			d.planned = isPlan
			declarations = append(declarations, d)
		}
		if len(found) > 0 && !isPlan {
			in.note("%s is Terraform state, which each refresh copies from Azure: drift from it means since the last refresh. "+
				"A plan tells what the configuration asks for.", doc.file)
		}
	}
	return declarations
}

// notYetKnown returns, by resource, a plan's marks on the values that only an apply will tell.
func notYetKnown(plan object) map[string]any {
	marks := map[string]any{}
	for _, change := range plan.objects("resource_changes") {
		if change.get("deposed") == nil {
			marks[change.text("address")] = change.get("change.after_unknown")
		}
	}
	return marks
}

func terraformModule(module object, unknown map[string]any) []declaration {
	var declarations []declaration
	var toBeCreated []address // clusters that have no ID yet
	for _, resource := range module.objects("resources") {
		if resource.text("mode") == "data" || resource.get("deposed_key") != nil {
			continue
		}
		r := terraformResource{address: resource.text("address"), kind: resource.text("type"), stated: resource.at("values")}
		values := markUnchecked(r.stated, unknown[r.address], reasonNotYetKnown, true)
		r.values = asObject(markUnchecked(values, resource.get("sensitive_values"), reasonSecret, false))
		d, ok := r.declaration()
		if !ok {
			continue
		}
		if d.whole && r.stated.text("id") == "" {
			toBeCreated = append(toBeCreated, d.cluster)
		}
		declarations = append(declarations, d)
	}
	for i, d := range declarations {
		// A pool cannot know the ID of a cluster that the same plan makes or replaces.
		if d.cluster == (address{}) && len(toBeCreated) == 1 {
			declarations[i].cluster = toBeCreated[0]
		}
	}
	for _, child := range module.objects("child_modules") {
		declarations = append(declarations, terraformModule(child, unknown)...)
	}
	return declarations
}

// markUnchecked returns a value in which the parts that marks has as true are unchecked. With evenUnset that also goes
// for parts that are unset or missing, since a plan leaves out what it does not know yet.
func markUnchecked(value, marks any, reason string, evenUnset bool) any {
	switch marks := marks.(type) {
	case bool:
		if marks && (evenUnset || !terraformUnset(value)) {
			return unchecked{reason: reason}
		}
	case object:
		if members, ok := value.(object); ok {
			return markMembersUnchecked(members, marks, reason, evenUnset)
		}
	case []any:
		if items, ok := value.([]any); ok {
			items = slices.Clone(items)
			for i := range min(len(items), len(marks)) {
				items[i] = markUnchecked(items[i], marks[i], reason, evenUnset)
			}
			return items
		}
	}
	return value
}

func markMembersUnchecked(members, marks object, reason string, evenUnset bool) object {
	out := object{}
	for name, member := range members {
		out[name] = markUnchecked(member, marks[name], reason, evenUnset)
	}
	for name, mark := range marks {
		if mark == true && evenUnset {
			out[name] = unchecked{reason: reason}
		}
	}
	return out
}

// terraformUnset reports whether a value is how a provider shows an attribute that nobody set.
func terraformUnset(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case object:
		return len(value) == 0
	case string:
		return value == ""
	}
	return value == nil || asText(value) == "0"
}

func (r terraformResource) declaration() (declaration, bool) {
	m := mapper{unset: terraformUnset}
	d := declaration{name: r.address}
	switch r.kind {
	case "azurerm_kubernetes_cluster":
		d.whole = true
		d.body = m.apply(terraformRules().Cluster, r.address, r.values)
		byName := address{group: r.values.text("resource_group_name"), name: r.values.text("name")}
		d.cluster = cmp.Or(addressOf(r.stated.text("id")), byName)
	case "azurerm_kubernetes_cluster_node_pool":
		d.body = poolBody(m.apply(terraformRules().Pool, r.address, r.values))
		d.cluster = addressOf(cmp.Or(r.stated.text("kubernetes_cluster_id"), r.stated.text("id")))
	case "azapi_resource", "azapi_update_resource":
		return r.azapi()
	default:
		return d, false
	}
	d.skipped = m.skipped
	return d, true
}

func (r terraformResource) azapi() (declaration, bool) {
	id := cmp.Or(r.stated.text("resource_id"), r.stated.text("id"))
	d := declaration{name: r.address, cluster: cmp.Or(addressOf(id), addressOf(r.stated.text("parent_id")))}
	kind, _, _ := strings.Cut(strings.ToLower(r.stated.text("type")), "@")
	switch kind {
	case arm.TypeCluster:
		d.cluster.name = cmp.Or(d.cluster.name, r.values.text("name"))
		d.whole = r.kind == "azapi_resource"
		// What the body says outranks the location, tags and identity beside it.
		m := mapper{unset: func(value any) bool { return asObject(value) == nil && terraformUnset(value) }}
		d.body = m.apply(terraformRules().Azapi, r.address, r.values)
		for name, value := range r.azapiBody() {
			if value != nil {
				d.body[name] = value
			}
		}
	case arm.TypePool:
		d.body = poolBody(armPool(cmp.Or(r.values["name"], any(arm.Name(id))), r.azapiBody().get("properties")))
	default:
		return d, false
	}
	return d, true
}

// azapiBody returns the request, which is JSON text before version 2 of the provider.
func (r terraformResource) azapiBody() object {
	switch body := r.values["body"].(type) {
	case unchecked:
		return object{"properties": body}
	case string:
		if values, err := parseJSON([]byte(body)); err == nil && len(values) == 1 {
			return asObject(values[0])
		}
		return object{"properties": unchecked{reason: reasonUnmapped}}
	}
	return r.values.at("body")
}
