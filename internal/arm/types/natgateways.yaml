type: Microsoft.Network/natGateways
noun: NAT gateway
mode: compared
read: {apiVersion: 2025-09-01, by: subscription, order: 5, changes: true, optional: true}
links:
  attachedTo: properties.subnets
  uses: [Microsoft.Network/publicIPAddresses, Microsoft.Network/publicIPPrefixes]
life: properties.resourceGuid

defaults:
  properties.idleTimeoutInMinutes: 4
  sku.tier: Regional
derived:
  - properties.subnets
