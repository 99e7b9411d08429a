type: Microsoft.Network/virtualNetworks
noun: virtual network
mode: compared
read: {apiVersion: 2025-09-01, by: reference, order: 4, changes: true, optional: true}
links:
  uses: [Microsoft.Network/natGateways, Microsoft.Network/networkSecurityGroups, Microsoft.Network/routeTables]
life: properties.resourceGuid
children:
  subnets: {noun: subnet, list: properties.subnets}
  virtualNetworkPeerings: {noun: peering, list: properties.virtualNetworkPeerings}

keys:
  properties.subnets[].properties.serviceEndpoints: service
  # Each client gives a delegation another name.
  properties.subnets[].properties.delegations: properties.serviceName
ordered:
  - properties.dhcpOptions.dnsServers

defaults:
  properties.{enableDdosProtection,enableVmProtection}: false
  properties.privateEndpointVNetPolicies: Disabled
  properties.subnets[].properties.privateEndpointNetworkPolicies: Disabled
  properties.subnets[].properties.privateLinkServiceNetworkPolicies: Enabled
  properties.virtualNetworkPeerings[].properties.{allowVirtualNetworkAccess,peerCompleteVnets}: true
  properties.virtualNetworkPeerings[].properties.{allowForwardedTraffic,allowGatewayTransit,useRemoteGateways}: false
  properties.virtualNetworkPeerings[].properties.{doNotVerifyRemoteGateways,enableOnlyIPv6Peering}: false

derived:
  - properties.{subnets,virtualNetworkPeerings}[].type
  - properties.subnets[].properties.{ipConfigurations,ipConfigurationProfiles,applicationGatewayIPConfigurations}
  - properties.subnets[].properties.{privateEndpoints,purpose,resourceNavigationLinks,serviceAssociationLinks}
  - properties.subnets[].properties.delegations[].{id,name,type,properties.actions}
  - properties.virtualNetworkPeerings[].properties.{remoteGateways,routeServiceVips}
late:
  - properties.subnets[].properties.serviceEndpoints[].locations
# These move on a write to the other network.
selfMoving:
  properties.virtualNetworkPeerings[].properties.{peeringState,peeringSyncLevel,remoteVirtualNetworkAddressSpace}: always
  properties.flowLogs: always

sentEarly:
  - properties.subnets[].properties.{defaultOutboundAccess,ipamPoolPrefixAllocations}
