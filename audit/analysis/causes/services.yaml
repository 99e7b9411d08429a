# Which fields of a Kubernetes Service decide what the cloud provider (cloud-provider-azure) makes of it in Azure.
#
# A name that begins with "spec." is a field. Any other is an annotation, after "service.beta.kubernetes.io/".
# {protocol} and {port} come from the Azure item's name, such as a0123…-TCP-443.
#
# type, item: the resource type, and the list item in it; with no item, the resource itself.
# when, unless: the Service has such an item while all of `when` hold and none of `unless` does. "*" is any value.
# replacedBy: fields whose change moves the item to another name or resource.
# settings: paths in the item. With `first`, the first field that is set decides, and Azure must show its value, after
#   `values` and `otherwise` have translated it. With `any`, a change of any of the fields counts.

- type: &balancer Microsoft.Network/loadBalancers
  item: properties.frontendIPConfigurations[*]
  when: &service {spec.type: LoadBalancer}
  replacedBy: &placement [azure-load-balancer-internal, azure-load-balancer-internal-subnet, spec.ipFamilies]
  settings:
    - paths: [properties.publicIPAddress, properties.privateIPAddress, properties.privateIPAllocationMethod]
      any:
        - spec.loadBalancerIP
        - azure-load-balancer-ipv4
        - azure-load-balancer-ipv6
        - azure-load-balancer-resource-group
        - azure-pip-name
        - azure-pip-name-ipv6
        - azure-pip-prefix-id
        - azure-pip-prefix-id-ipv6

- type: *balancer
  item: properties.loadBalancingRules[*]
  when: &port {spec.type: LoadBalancer, "spec.ports[{protocol}-{port}].port": "*"}
  unless: {"port_{port}_no_lb_rule": "true"}
  replacedBy: &rulePlacement
    - azure-load-balancer-internal
    - azure-load-balancer-internal-subnet
    - azure-load-balancer-enable-high-availability-ports
    - spec.ipFamilies
  settings:
    - paths: [properties.loadDistribution]
      first: [spec.sessionAffinity]
      values: {clientip: SourceIP}
      otherwise: Default
    - paths: [properties.idleTimeoutInMinutes]
      first: [azure-load-balancer-tcp-idle-timeout]
      otherwise: "4"
    - paths: [properties.enableTcpReset]
      first: [azure-load-balancer-disable-tcp-reset]
      values: {"true": "false"}
      otherwise: "true"
    - paths: [properties.enableFloatingIP]
      first: [azure-disable-load-balancer-floating-ip]
      values: {"true": "false"}
      otherwise: "true"
    - paths: [properties.backendPort]
      any: [azure-disable-load-balancer-floating-ip, "spec.ports[{protocol}-{port}].nodePort"]
    - paths: [properties.protocol, properties.frontendPort, properties.backendPort]
      any: [azure-load-balancer-enable-high-availability-ports]
    - paths: [properties.probe]
      any: [spec.externalTrafficPolicy, spec.healthCheckNodePort, "port_{port}_no_probe_rule", "port_{port}_health-probe_port"]

- type: *balancer
  item: properties.probes[*]
  when: *port
  unless: {spec.externalTrafficPolicy: Local, "port_{port}_no_lb_rule": "true", "port_{port}_no_probe_rule": "true"}
  replacedBy: *rulePlacement
  settings: &probeSettings
    - paths: [properties.protocol]
      first:
        - port_{port}_health-probe_protocol
        - spec.ports[{protocol}-{port}].appProtocol
        - azure-load-balancer-health-probe-protocol
      values: {http: Http, https: Https}
      otherwise: Tcp
    - paths: [properties.port]
      any: ["port_{port}_health-probe_port", "spec.ports[{protocol}-{port}].nodePort"]
    - paths: [properties.requestPath]
      first: ["port_{port}_health-probe_request-path", azure-load-balancer-health-probe-request-path]
      otherwise: /
    - paths: [properties.intervalInSeconds]
      first: ["port_{port}_health-probe_interval", azure-load-balancer-health-probe-interval]
      otherwise: "5"
    - paths: [properties.numberOfProbes, properties.probeThreshold]
      first: ["port_{port}_health-probe_num-of-probe", azure-load-balancer-health-probe-num-of-probe]
      otherwise: "2"

# A port that names its own probe port has its probe with local traffic too.
- type: *balancer
  item: properties.probes[*]
  when: {spec.type: LoadBalancer, "spec.ports[{protocol}-{port}].port": "*", "port_{port}_health-probe_port": "*"}
  unless: {"port_{port}_no_lb_rule": "true", "port_{port}_no_probe_rule": "true"}
  replacedBy: *rulePlacement
  settings: *probeSettings
# With local traffic, one probe of the node's health port replaces those of the ports.
- type: *balancer
  item: properties.probes[*]
  when: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: "{port}"}
  replacedBy: *placement
  settings:
    - paths: [properties.intervalInSeconds]
      first: [azure-load-balancer-health-probe-interval]
      otherwise: "5"
    - paths: [properties.numberOfProbes, properties.probeThreshold]
      first: [azure-load-balancer-health-probe-num-of-probe]
      otherwise: "2"

- type: Microsoft.Network/publicIPAddresses
  when: *service
  unless: {azure-load-balancer-internal: "true"}
  replacedBy:
    - spec.ipFamilies
    - spec.loadBalancerIP
    - azure-load-balancer-ipv4
    - azure-load-balancer-ipv6
    - azure-load-balancer-resource-group
    - azure-pip-name
    - azure-pip-name-ipv6
    - azure-pip-prefix-id
    - azure-pip-prefix-id-ipv6
    - azure-pip-ip-tags
  settings:
    - paths: [properties.dnsSettings]
      any: [azure-dns-label-name]
    - paths: [tags]
      any: [azure-pip-tags]
    - paths: [properties.ipTags]
      any: [azure-pip-ip-tags]

# A rule is named after a hash of its sources and ports, and is shared by the Services that have the same.
- type: Microsoft.Network/networkSecurityGroups
  item: properties.securityRules[*]
  when: *service
  unless: {azure-disable-load-balancer-nsg-rule: "true"}
  replacedBy:
    - spec.loadBalancerSourceRanges
    - load-balancer-source-ranges
    - azure-allowed-ip-ranges
    - azure-allowed-service-tags
    - azure-deny-all-except-load-balancer-source-ranges
    - azure-disable-load-balancer-floating-ip
    - azure-load-balancer-internal
    - azure-load-balancer-internal-subnet
    - azure-load-balancer-ipv4
    - azure-load-balancer-ipv6
    - azure-load-balancer-resource-group
    - azure-additional-public-ips
    - azure-pip-name
    - azure-pip-name-ipv6
    - azure-pip-prefix-id
    - azure-pip-prefix-id-ipv6
    - azure-pip-ip-tags
    - spec.ipFamilies
    - spec.loadBalancerIP
    - spec.ports[*].port
# With floating IP off, a rule names the nodes and their ports.
- type: Microsoft.Network/networkSecurityGroups
  item: properties.securityRules[*]
  when: {spec.type: LoadBalancer, azure-disable-load-balancer-floating-ip: "true"}
  replacedBy: ["spec.ports[*].nodePort"]
