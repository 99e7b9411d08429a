package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	payAddress, ownAddress, office = "203.0.113.30", "203.0.113.40", "198.51.100.0/28"

	mail             = "a1111111111111111111111111111111"
	ownIP            = nodeGroup + "Microsoft.Network/publicIPAddresses/own"
	internalBalancer = balancer + "-internal"
	payRule          = "properties.loadBalancingRules[" + preview + "-TCP-443].properties"
	payFrontend      = "properties.frontendIPConfigurations[" + preview + "].properties"
)

func balancingRule(key, frontend string, port int) set {
	return child(timeline.BalancingRules, fmt.Sprint(key, "-TCP-", port), obj{
		"protocol": "Tcp", "frontendPort": port, "backendPort": port, "enableFloatingIP": true,
		"frontendIPConfiguration": obj{"id": balancer + "/frontendIPConfigurations/" + frontend},
		"probe":                   obj{"id": balancer + "/probes/" + key + "-TCP-443"},
	})
}

func publicService(key, publicIP string) set {
	return merge(child(timeline.Frontends, key, obj{"publicIPAddress": obj{"id": publicIP}}), balancingRule(key, key, 443))
}

// allow is a rule as the cloud provider writes it, with one destination in the single member and several in the list.
func allow(name, source, port string, destinations ...any) set {
	properties := obj{
		"sourceAddressPrefix": source, "destinationPortRanges": []any{port}, "destinationAddressPrefixes": destinations,
	}
	if len(destinations) == 1 {
		properties["destinationAddressPrefix"], properties["destinationAddressPrefixes"] = destinations[0], []any{}
	}
	return securityRuleNamed("k8s-azure-lb_"+name, "Allow", 510, properties)
}

var noPayRule = set{timeline.SecurityRules.Item("k8s-azure-lb_pay"): nil}

// logService adds a write on the Service shop/NAME to the Kubernetes audit log, with fields as name and value in turn.
func (s *scene) logService(action model.SignalAction, key, name string, fields ...string) {
	write := &model.ServiceWrite{
		UID: key[1:] + "0", Fields: map[string]string{"spec.type": "LoadBalancer", "spec.ports[TCP-443].port": "443"},
	}
	for pair := range slices.Chunk(fields, 2) {
		write.Fields[pair[0]] = pair[1]
	}
	s.signals = append(s.signals, model.Signal{
		Time: s.wait(time.Second).now, Kind: model.CauseKubernetes, Action: action, Name: "shop/" + name,
		Caller: model.Caller{ID: "dev@example.com"}, Service: write,
	})
}

func payInAzure(s *scene, source string) {
	s.create(provider, previewIP, set{"properties.ipAddress": payAddress})
	s.write(provider, balancer, publicService(preview, previewIP))
	s.write(provider, firewall, allow("pay", source, "443", payAddress))
}

// pay creates the Service shop/pay on port 443, and lets it age.
func pay(source string, age time.Duration) func(*scene) {
	return func(s *scene) {
		s.logService(model.ServiceCreated, preview, "pay")
		payInAzure(s, source)
		s.wait(age)
	}
}

func floatingIPOff(source string) func(*scene) {
	return then(once(provider, balancer, set{payRule + ".enableFloatingIP": false, payRule + ".backendPort": 30443}),
		once(provider, firewall, allow("nodes", source, "30443", "10.0.0.5", "10.0.0.6")))
}

func editPay(fields ...string) func(*scene) {
	return func(s *scene) { s.logService(model.ServiceUpdated, preview, "pay", fields...) }
}

func payMovesToOwnIP(s *scene) {
	editPay("azure-pip-name", "own")(s)
	s.create(platform, ownIP, set{"properties.ipAddress": ownAddress})
	s.write(provider, balancer, set{payFrontend + ".publicIPAddress.id": ownIP})
	s.write(provider, firewall, allow("pay", "Internet", "443", payAddress, ownAddress))
}

func mailJoinsPay(s *scene) {
	s.logService(model.ServiceCreated, mail, "mail", "spec.ports[TCP-80].port", "80")
	s.write(provider, balancer, balancingRule(mail, preview, 80))
	s.write(provider, firewall, allow("mail", "Internet", "80", payAddress))
}

func internalPay(s *scene) {
	s.logService(model.ServiceCreated, preview, "pay", "azure-load-balancer-internal", "true")
	s.create(provider, internalBalancer, serviceOn(preview))
}

// told spells out an entry's changes and causes.
func told(e model.Entry) []string {
	lines := lists.Map(e.Changes, func(c model.Change) string {
		return strings.TrimSpace(map[bool]string{true: "routine "}[c.Routine] + c.Service + ": " + c.Effect)
	})
	for _, cause := range e.Causes {
		lines = append(lines, fmt.Sprintf("by %s, %s", cause.Basis, strings.ReplaceAll(cause.Summary.String(), "@example.com", "")))
	}
	return lines
}

func TestWhatIsToldOfServices(t *testing.T) {
	const old, atPay = 8 * day, " port 443 of shop/pay at " + payAddress
	opens := once(provider, firewall, merge(noPayRule, allow("open", "Internet", "443", payAddress)))
	opened := says("shop/pay: the Internet can now reach"+atPay, "shop/pay: "+office+" can still reach"+atPay)
	rewrites := func(s *scene) {
		for range 12 {
			s.wait(-50*time.Second).write(provider, firewall, nil)
		}
	}
	for why, c := range map[string]struct {
		play func(*scene)
		// last is what is told of the last entry, and findings are the rules of all that are raised.
		last, findings []string
	}{
		"a new Service": {play: pay("Internet", 0),
			last: says("routine shop/pay: the Internet can now reach"+atPay, "by field, dev created Service shop/pay")},
		"a new Service joins another's rule": {play: then(pay("Internet", old), func(s *scene) {
			s.create(provider, ownIP, set{"properties.ipAddress": ownAddress, "tags.k8s-azure-service": "shop/mail"})
			s.write(provider, balancer, publicService(mail, ownIP))
			s.logService(model.ServiceStatusSet, mail, "mail")
			s.write(provider, firewall, allow("pay", "Internet", "443", payAddress, ownAddress))
		}), last: says("routine shop/mail: the Internet can now reach port 443 of shop/mail at " + ownAddress)},
		"an old Service opens":  {play: then(pay(office, old), opens), last: opened, findings: says("port-exposed")},
		"a young Service opens": {play: then(pay(office, lag+lag), opens), last: opened, findings: says("port-exposed")},
		"a young Service narrows": {
			play: then(pay("Internet", day), once(provider, firewall, merge(noPayRule, allow("few", office, "443", payAddress)))),
			last: says("routine shop/pay: "+office+" can still reach"+atPay, "routine shop/pay: the Internet can no longer reach"+atPay)},
		"an old Service gains a port": {play: then(pay(office, old), once(provider, balancer, balancingRule(preview, preview, 80))),
			last: says("shop/pay:")},
		"a Service of unknown age is given a load balancer": {play: then(editPay(), func(s *scene) { payInAzure(s, "Internet") }),
			last:     says("shop/pay: the Internet can now reach"+atPay, "by time, dev wrote Service shop/pay, "+noEarlierState),
			findings: says("port-exposed")},
		"an internal load balancer comes": {play: internalPay, last: says("by field, dev created Service shop/pay")},
		"an old internal Service turns public": {play: then(internalPay, waits(old), func(s *scene) {
			payInAzure(s, "Internet")
			s.remove(provider, internalBalancer)
		}), findings: says("frontend-removed", "port-exposed")},
		"floating IP goes off": {play: then(pay("Internet", old), floatingIPOff("Internet")),
			last: says("shop/pay: the Internet can still reach port 443 of shop/pay at node 10.0.0.5 and node 10.0.0.6")},
		"a node comes while floating IP is off": {play: then(pay("Internet", old), floatingIPOff("Internet"), waits(day),
			once(provider, firewall, allow("nodes", "Internet", "30443", "10.0.0.5", "10.0.0.6", "10.0.0.7"))),
			last: says("routine shop/pay: the Internet can still reach port 443 of shop/pay at node 10.0.0.7")},
		"it opens as floating IP goes off": {play: then(pay(office, old), floatingIPOff("Internet")), findings: says("port-exposed"),
			last: says("shop/pay: the Internet can now reach port 443 of shop/pay at node 10.0.0.5 and node 10.0.0.6")},
		"a private address": {play: once(person, firewall, allow("db", "Internet", "5432", "10.0.0.9")),
			last: says(": a rule now allows traffic from the Internet to port 5432 of 10.0.0.9")},
		"a second Service on one address": {play: then(pay(office, old), mailJoinsPay), last: says(
			"routine shop/mail: the Internet can now reach port 80 of shop/mail at "+payAddress,
			"by field, dev created Service shop/mail")},
		"a shared frontend goes with its last Service": {play: then(pay(office, 0), mailJoinsPay, waits(old),
			once(provider, balancer, without(balancingRule(preview, "", 443))), waits(day),
			once(provider, balancer, merge(set{timeline.Frontends.Item(preview): nil}, without(balancingRule(mail, "", 80))))),
			last: says("shop/mail:", "shop/mail:"), findings: says("frontend-removed", "frontend-removed")},
		"an old address is swept up hours later": {play: then(pay("Internet", old), payMovesToOwnIP, waits(5*lag),
			once(provider, firewall, allow("pay", "Internet", "443", ownAddress))), findings: says("public-address-changed"),
			last: says("shop/pay: the Internet can no longer reach"+atPay, "by field, dev set azure-pip-name: own on Service shop/pay")},
		"a frontend stays without its rule": {
			play: then(pay("AzureFrontDoor.Backend", old), editPay("azure-disable-load-balancer-nsg-rule", "true"),
				once(provider, firewall, noPayRule)),
			last: says("shop/pay: AzureFrontDoor.Backend can no longer reach"+atPay,
				"by field, dev set azure-disable-load-balancer-nsg-rule: true on Service shop/pay"),
			findings: says("security-rule-removed")},
		"a rule goes just before its frontend": {play: then(pay("Internet", day), once(provider, firewall, noPayRule),
			once(provider, balancer, without(publicService(preview, "")))), last: says("routine shop/pay:", "routine shop/pay:")},
		"a rule loses its probe": {play: then(pay(office, old), once(provider, balancer, set{payRule + ".probe": nil})),
			last: says("shop/pay:"), findings: says("probe-changed")},
		"a rule switches its probe": {last: says("shop/pay:"), findings: says("probe-changed"),
			play: then(pay(office, old), once(provider, balancer, set{payRule + ".probe.id": balancer + "/probes/shared"}))},
		"an own address is attached and detached": {last: says("shop/mail:"), play: func(s *scene) {
			s.logService(model.ServiceCreated, mail, "mail")
			s.create(platform, ownIP, set{"properties.ipAddress": ownAddress})
			s.write(nobody, ownIP, set{"properties.ipConfiguration.id": balancer + "/frontendIPConfigurations/" + mail})
			s.wait(old).write(nobody, ownIP, set{"properties.ipConfiguration": nil})
		}},
		"rewrites with no cause": {play: then(pay(office, old), rewrites), findings: says("write-loop")},
		"rewrites after an edit": {play: then(pay(office, old), editPay("spec.sessionAffinity", "ClientIP"), rewrites)},
		"rewrites after a restart": {play: then(func(s *scene) {
			s.signals = append(s.signals, model.Signal{Time: s.now, Kind: model.CauseKubernetes, Action: model.ControllerStarted})
		}, rewrites), last: says("by time, the cloud controller restarted, which applies every Service again")},
		"a rewrite for each Service after a node came": {play: then(func(s *scene) {
			for i := range 12 {
				s.write(provider, balancer, serviceOn(fmt.Sprintf("a%031x", i)))
			}
		}, spotGrows, rewrites)},
	} {
		t.Run(why, func(t *testing.T) {
			s := newScene(t, nil)
			c.play(s)
			result := s.analyse()
			last := lists.Last(result.Entries)
			if difference := cmp.Diff(strings.Join(c.last, "\n"), strings.Join(told(last), "\n")); difference != "" {
				t.Errorf("%s (-want +got)\n%s", arm.Name(last.Resource), difference)
			}
			rules := lists.Map(result.Findings, func(f model.Finding) string { return f.Rule })
			if slices.Sort(rules); !slices.Equal(rules, c.findings) {
				t.Errorf("findings = %v, want %v", rules, c.findings)
			}
		})
	}
}

const noEarlierState = "whose earlier state the log does not have"
