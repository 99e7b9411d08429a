package timeline

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// The parts of a load balancer and of an NSG that the cloud provider makes for a Service.
const (
	Frontends        diffing.Path = "properties.frontendIPConfigurations"
	AnyFrontend                   = Frontends + "[*]"
	BalancingRules   diffing.Path = "properties.loadBalancingRules"
	AnyBalancingRule              = BalancingRules + "[*]"
	AnyProbe         diffing.Path = "properties.probes[*]"
	SecurityRules    diffing.Path = "properties.securityRules"
	AnySecurityRule               = SecurityRules + "[*]"
)

// The paths of backend pools and their members.
const (
	Backends   diffing.Path = "properties.backendAddressPools"
	AnyBackend              = Backends + "[*]"
	// A backend pool lists its members by network interface or by address.
	InterfaceMembers   diffing.Path = "properties.backendIPConfigurations"
	AddressMembers     diffing.Path = "properties.loadBalancerBackendAddresses"
	AnyInterfaceMember              = AnyBackend + "." + InterfaceMembers + "[*]"
	AnyAddressMember                = AnyBackend + "." + AddressMembers + "[*]"
	// AnyMembership is a backend pool that a scale set is in.
	AnyMembership = AnyInterface + ".properties.ipConfigurations[*].properties.loadBalancerBackendAddressPools[*]"
)

// ServiceKey returns the part of a name that is the same for all of one Service's things, or "". The cloud provider
// names them after "a" and the first 31 digits of the Service's UID, as in kubernetes-KEY and KEY-TCP-443.
func ServiceKey(name string) string {
	const length = 32
	for word := range strings.SplitSeq(name, "-") {
		if len(word) == length && (word[0] == 'a' || word[0] == 'A') && strings.Trim(word, "0123456789abcdefABCDEF") == "" {
			return strings.ToLower(word)
		}
	}
	return ""
}

// Service is a Kubernetes Service, as the tags of its public IP tell of it.
type Service struct {
	// Name is namespace/name.
	Name string
	// Key is as ServiceKey gives it, and may be empty.
	Key string
	// PublicIP is the root of the resource, and Address its IP address.
	PublicIP, Address string
}

// serviceIndex holds Services by key, by the root of their public IP, and by address.
type serviceIndex map[string][]serviceLife

// serviceLife is a Service until its public IP was deleted, or gave up its address.
type serviceLife struct {
	Service
	end model.Time
}

func (s serviceLife) When() model.Time { return s.end }

func indexServices(h *Timeline) serviceIndex {
	index := serviceIndex{}
	for _, e := range h.byRootType[arm.TypeAddress] {
		if e.TopLevel() && e.Verdict == model.Deleted {
			index.add(e.Root, e.LastState, e.Time)
		}
	}
	for _, r := range h.Existing(arm.TypeAddress) {
		index.add(strings.ToLower(r.ID), r.State.Get(""), endOfTime)
	}
	for _, m := range h.Find(arm.TypeAddress, "properties.ipAddress") {
		index.addFormerAddress(m.Edit)
	}
	return index
}

// addFormerAddress lets the address that a public IP gave up still name its Service, until then.
func (index serviceIndex) addFormerAddress(e Edit) {
	address, lives := e.Before.Text(), Since(index[e.Entry.Root], e.When())
	if address == "" || len(lives) == 0 {
		return
	}
	former := serviceLife{lives[0].Service, e.When()}
	former.Address = address
	earlier, later := SplitAt(index[address], former.end)
	index[address] = slices.Concat(earlier, []serviceLife{former}, later)
}

func (index serviceIndex) add(root string, state diffing.Value, end model.Time) {
	service := Service{PublicIP: root, Address: state.Get("properties.ipAddress").Text()}
	if tag := cmp.Or(state.Get("tags.k8s-azure-service"), state.Get("tags.service")); !tag.Hidden() &&
		strings.Contains(tag.Text(), "/") {
		service.Name = tag.Text()
	}
	service.Key = cmp.Or(ServiceKey(arm.Name(root)), ServiceKey(arm.Name(state.Get("properties.ipConfiguration.id").Text())))
	if service.Name == "" && service.Key == "" {
		return
	}
	for _, name := range []string{service.Key, service.PublicIP, service.Address} {
		if name != "" {
			index[name] = append(index[name], serviceLife{service, end})
		}
	}
}

// ServiceAt returns the Service that had a key, the root of a public IP, or an IP address at about a time. It returns
// the zero Service if none is known.
func (h *Timeline) ServiceAt(name string, t model.Time) Service {
	if lives := Since(h.services[name], t.Add(-Lag)); len(lives) > 0 {
		return h.namedFromLog(lives[0].Service, lives[0].Key, t)
	}
	return h.namedFromLog(Service{}, ServiceKey(arm.Name(name)), t)
}

// ServiceAddresses returns the public IP addresses of the Services that existed at a time.
func (h *Timeline) ServiceAddresses(t model.Time) []string {
	var addresses []string
	for name, lives := range h.services {
		if life := Since(lives, t); len(life) > 0 && life[0].Address == name && !h.ValueAt(life[0].PublicIP, "properties", t).IsZero() {
			addresses = append(addresses, name)
		}
	}
	return addresses
}

// ServiceOf returns the one Service that an edit is about, or the zero Service.
func (h *Timeline) ServiceOf(e Edit) Service {
	if services := h.ServicesOf(e); len(services) == 1 {
		return services[0]
	}
	return Service{}
}

// ServicesOf returns the Services whose frontend, rule, probe, public IP or NSG rule an edit is of.
func (h *Timeline) ServicesOf(e Edit) []Service {
	var services []Service
	switch e.Entry.RootType {
	case arm.TypeAddress:
		service := h.ServiceAt(e.Entry.Root, e.When())
		service.Key = cmp.Or(service.Key, ServiceKey(arm.Name(e.Entry.Root)))
		if service == (Service{}) && e.Matches("properties.ipConfiguration") { // a user's own address, since given back
			service = h.ServiceWith(ServiceKey(arm.Name(e.Value().Text())), e.When())
		}
		services = append(services, service)
	case arm.TypeLoadBalancer:
		if m, ok := e.Match(AnyFrontend, AnyBalancingRule, AnyProbe); ok {
			services = lists.Map(h.usersOf(m), func(key string) Service { return h.ServiceWith(key, e.When()) })
		}
	case arm.TypeSecurityGroup:
		if m, ok := e.Match(AnySecurityRule); ok && ServiceKey(m.Names[0]) != "" {
			return []Service{h.ServiceWith(ServiceKey(m.Names[0]), e.When())}
		}
		for _, flow := range h.FlowsOf(e) {
			if !slices.ContainsFunc(services, func(s Service) bool { return s.Key == flow.Service.Key && s.Name == flow.Service.Name }) {
				services = append(services, flow.Service)
			}
		}
		if len(services) > 1 {
			return services // With one that is not known among them, the edit is not the other's alone.
		}
	}
	return lists.Filter(services, func(s Service) bool { return s != Service{} })
}

// ServiceWith returns the Service with a key, whether or not its name is known.
func (h *Timeline) ServiceWith(key string, t model.Time) Service {
	service := h.ServiceAt(key, t)
	service.Key = key
	return service
}

// usersOf returns the keys of the Services that a part of a load balancer serves. A shared frontend has the name of its
// first Service, and outlives it.
func (h *Timeline) usersOf(part Match) []string {
	key := ServiceKey(part.Names[0])
	if !part.Matches(AnyFrontend) {
		return []string{key}
	}
	var users []string
	for _, l := range h.listeners().byFrontend[strings.ToLower(part.Names[0])] {
		if l.LiveAt(part.When()) || l.LiveAt(part.When()-1) {
			users = append(users, l.Key)
		}
	}
	if len(users) == 0 || slices.Contains(users, key) {
		return []string{key}
	}
	return lists.Distinct(users)
}

// BackendUsed reports whether any rule of a load balancer used the backend pool with this name at a time.
func (h *Timeline) BackendUsed(balancer, backend string, t model.Time) bool {
	for _, list := range []diffing.Path{"properties.loadBalancingRules", "properties.outboundRules"} {
		for _, rule := range h.ListAt(balancer, list, t) {
			pools := rule.Under("properties.backendAddressPool")
			if slices.ContainsFunc(pools, func(id string) bool { return strings.EqualFold(arm.Name(id), backend) }) {
				return true
			}
		}
	}
	return false
}

// CloudProviderRule reports whether the cloud provider owns the NSG rule with this name.
func CloudProviderRule(name string) bool {
	return strings.HasPrefix(strings.ToLower(name), "k8s-azure-lb") || ServiceKey(name) != ""
}
