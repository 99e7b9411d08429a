package desired

import (
	"cmp"
	"strings"
)

// The kinds of Cluster API and of its provider for Azure, CAPZ.
const (
	capiClusterKind = "cluster.x-k8s.io/Cluster"
	machinePoolKind = "cluster.x-k8s.io/MachinePool"

	managedControlPlaneKind = "infrastructure.cluster.x-k8s.io/AzureManagedControlPlane"
	managedPoolKind         = "infrastructure.cluster.x-k8s.io/AzureManagedMachinePool"

	// The newer kinds only wrap resources of Azure Service Operator.
	wrapperKinds            = "infrastructure.cluster.x-k8s.io/AzureASOManaged"
	controlPlaneWrapperKind = wrapperKinds + "ControlPlane"
	poolWrapperKind         = wrapperKinds + "MachinePool"

	clusterNameLabel = "cluster.x-k8s.io/cluster-name"
)

// capzMappings is mappings/capz.yaml.
type capzMappings struct {
	ControlPlane rule `yaml:"controlPlane"`
	Pool         rule `yaml:"pool"`
}

var capzRules = embedded[capzMappings]("capz.yaml")

func (all *manifests) readManagedControlPlane(m manifest) (declaration, bool) {
	d := declaration{name: m.text("kind") + "/" + m.name, whole: true, cluster: controlPlaneAddress(m)}
	mapper := mapper{unset: nullOrBlank}
	d.body = mapper.apply(capzRules().ControlPlane, d.name+".spec", asObject(withoutVariables(m.at("spec"))))
	d.skipped = mapper.skipped
	return d, true
}

func (all *manifests) readManagedPool(m manifest) (declaration, bool) {
	d := declaration{name: m.text("kind") + "/" + m.name}
	mapper := mapper{unset: nullOrBlank}
	pool := mapper.apply(capzRules().Pool, d.name+".spec", asObject(withoutVariables(m.at("spec"))))
	pool.fill("name", withoutVariables(m.name))
	if m.get("spec.scaling") == nil {
		pool.fill("enableAutoScaling", named{d.name + ".spec.scaling", false})
	}
	machinePool, _ := all.find(machinePoolKind, m.name, m)
	for member, value := range machinePoolFields(machinePool) {
		pool.fill(member, named{"MachinePool/" + machinePool.text("metadata.name") + "." + member, withoutVariables(value)})
	}
	d.cluster = all.managedPoolAddress(m, cmp.Or(machinePool.text("spec.clusterName"), m.label(clusterNameLabel)))
	d.body = poolBody(pool)
	d.skipped = mapper.skipped
	return d, true
}

// controlPlaneAddress relies on CAPZ naming the cluster in Azure after its control plane.
func controlPlaneAddress(m manifest) address {
	a := address{name: literalText(m.name), group: literalText(m.text("spec.resourceGroupName"))}
	if id := literalText(m.text("spec.subscriptionID")); id != "" {
		a.subscription = "/subscriptions/" + id
	}
	return a
}

// managedPoolAddress finds a pool's control plane by way of the Cluster that both belong to.
func (all *manifests) managedPoolAddress(pool manifest, clusterName string) address {
	name := clusterName
	if cluster, ok := all.find(capiClusterKind, clusterName, pool); ok {
		name = cluster.text("spec.controlPlaneRef.name")
	}
	if controlPlane, ok := all.find(managedControlPlaneKind, name, pool); ok {
		return controlPlaneAddress(controlPlane)
	}
	labels := object{}
	if clusterName != "" {
		labels[clusterNameLabel] = clusterName
	}
	if controlPlane, ok := all.findByLabels(managedControlPlaneKind, labels, pool); ok {
		return controlPlaneAddress(controlPlane)
	}
	return address{nameGuess: literalText(name)}
}

// machinePoolFields returns what CAPZ takes from a MachinePool for its node pool.
func machinePoolFields(machinePool manifest) object {
	fields := object{}
	if version := machinePool.text("spec.template.spec.version"); version != "" {
		fields["orchestratorVersion"] = strings.TrimPrefix(version, "v")
	}
	if replicas := machinePool.get("spec.replicas"); replicas != nil {
		fields["count"] = replicas
	}
	return fields
}

// unwrap adds the resources that one of CAPZ's wrappers embeds, as CAPZ would send them.
func (all *manifests) unwrap(wrapper manifest) {
	for _, resource := range wrapper.objects("spec.resources") {
		m := newManifest(document{wrapper.file, resource}, wrapper.namespace)
		m.wrapped = true
		spec := m.at("spec")
		for member, value := range all.fieldsSetByCAPZ(wrapper, m) {
			spec = spec.with(member, value)
		}
		m.object = resource.with("spec", spec)
		all.add(m)
	}
}

func (all *manifests) fieldsSetByCAPZ(wrapper, m manifest) object {
	version := wrapper.text("spec.version")
	switch {
	case wrapper.kind == controlPlaneWrapperKind && m.kind == asoClusterKind && version != "":
		return object{"kubernetesVersion": strings.TrimPrefix(version, "v")}
	case wrapper.kind == poolWrapperKind && m.kind == asoPoolKind:
		machinePool, _ := all.find(machinePoolKind, wrapper.name, wrapper)
		return machinePoolFields(machinePool)
	}
	return nil
}
