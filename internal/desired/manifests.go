package desired

import (
	"cmp"
	"path/filepath"
	"strings"
)

// The kinds of Cluster API and of its provider for Azure, CAPZ.
const (
	machinePoolKind  = "cluster.x-k8s.io/MachinePool"
	wrapperKinds     = "infrastructure.cluster.x-k8s.io/AzureASOManaged"
	controlPlaneKind = wrapperKinds + "ControlPlane"
	poolWrapperKind  = wrapperKinds + "MachinePool"
)

// manifest is a Kubernetes object.
type manifest struct {
	document
	kind            string // as group/Kind
	namespace, name string
	tool            string
}

func newManifest(doc document, namespace, tool string) manifest {
	group, _, _ := strings.Cut(doc.text("apiVersion"), "/")
	return manifest{doc, group + "/" + doc.text("kind"), cmp.Or(doc.text("metadata.namespace"), namespace), doc.text("metadata.name"), tool}
}

// azureName returns "" for a name that is still a variable.
func (m manifest) azureName() string {
	name := cmp.Or(m.text("spec.azureName"), m.name)
	if placeholder.MatchString(name) {
		return ""
	}
	return name
}

// manifests are the Kubernetes objects of all files.
type manifests struct {
	list   []manifest
	byName map[[2]string][]manifest // by kind and name
	// consulted holds the files in which a lookup has found something.
	consulted map[string]bool
}

// readManifests also takes out the resources that CAPZ's objects embed, as CAPZ would send them.
func readManifests(in *input) *manifests {
	all := &manifests{byName: map[[2]string][]manifest{}, consulted: map[string]bool{}}
	for _, doc := range in.documents {
		m := newManifest(doc, "", "Azure Service Operator")
		if m.kind == machinePoolKind {
			m.name = m.text("spec.template.spec.infrastructureRef.name") // It is looked up from its wrapper.
		}
		all.add(m)
	}
	for _, wrapper := range all.list {
		if !strings.HasPrefix(wrapper.kind, wrapperKinds) {
			continue
		}
		for _, resource := range wrapper.objects("spec.resources") {
			m := newManifest(document{wrapper.file, resource}, wrapper.namespace, "CAPZ")
			m.object = resource.with("spec", all.mutated(wrapper, m))
			all.add(m)
		}
	}
	return all
}

func (all *manifests) add(m manifest) {
	key := [2]string{m.kind, m.name}
	all.list, all.byName[key] = append(all.list, m), append(all.byName[key], m)
}

// mutated returns the spec of an embedded resource with what CAPZ sets in it.
func (all *manifests) mutated(wrapper, m manifest) object {
	spec := m.at("spec")
	setVersion := func(member, version string) {
		if version != "" {
			spec = spec.with(member, strings.TrimPrefix(version, "v"))
		}
	}
	if wrapper.kind == controlPlaneKind && m.kind == clusterKind {
		setVersion("kubernetesVersion", wrapper.text("spec.version"))
	}
	if pool, ok := all.find(machinePoolKind, wrapper.name, wrapper); ok && wrapper.kind == poolWrapperKind && m.kind == poolKind {
		setVersion("orchestratorVersion", pool.text("spec.template.spec.version"))
		if replicas := pool.get("spec.replicas"); replicas != nil {
			spec = spec.with("count", replicas)
		}
	}
	return spec
}

// find returns the object that another refers to. Folders for several environments may each use the same names, so
// the nearest one wins. An object without a namespace is given one when applied, and may be in any.
func (all *manifests) find(kind, name string, from manifest) (manifest, bool) {
	var best manifest
	nearest := -1
	for _, m := range all.byName[[2]string{kind, name}] {
		if name == "" || m.namespace != from.namespace && m.namespace != "" && from.namespace != "" {
			continue
		}
		if near := nearness(m.file, from.file); near > nearest {
			best, nearest = m, near
		}
	}
	if nearest >= 0 {
		all.consulted[best.file] = true
	}
	return best, nearest >= 0
}

// nearness ranks the same file over the same folder, and that over any other.
func nearness(a, b string) int {
	switch {
	case a == b:
		return 2
	case filepath.Dir(a) == filepath.Dir(b):
		return 1
	}
	return 0
}
