# Azure Service Operator. A spec is Azure's `properties`, but for what follows.

# Members of a spec that are not sent.
ignore: [azureName, owner, operatorSpec, originalVersion]
# Members of a cluster's spec that sit beside its properties.
envelope: [location, tags, sku, kind, identity, extendedLocation]
# Maps whose keys are the user's.
verbatim: [tags, nodeLabels, config]
# What the operator sends for a member that a spec omits.
sentEmpty: {tags: {}, nodeLabels: {}, nodeTaints: []}

# xReference is Azure's xID, and xReferences its xIDs, except for these.
references:
  reference: id
  applicationSecurityGroupsReferences: applicationSecurityGroups
  privateDNSZoneReference: privateDNSZone

# The kinds that a reference can be resolved to: the kind of the owner, and what the ID adds to the owner's.
types:
  network.azure.com/VirtualNetwork: resources.azure.com/ResourceGroup providers/Microsoft.Network/virtualNetworks
  network.azure.com/VirtualNetworksSubnet: network.azure.com/VirtualNetwork subnets
  network.azure.com/PublicIPAddress: resources.azure.com/ResourceGroup providers/Microsoft.Network/publicIPAddresses
  network.azure.com/PublicIPPrefix: resources.azure.com/ResourceGroup providers/Microsoft.Network/publicIPPrefixes
  network.azure.com/ApplicationSecurityGroup: resources.azure.com/ResourceGroup providers/Microsoft.Network/applicationSecurityGroups
  network.azure.com/DnsZone: resources.azure.com/ResourceGroup providers/Microsoft.Network/dnszones
  network.azure.com/PrivateDnsZone: resources.azure.com/ResourceGroup providers/Microsoft.Network/privateDnsZones
  managedidentity.azure.com/UserAssignedIdentity: resources.azure.com/ResourceGroup providers/Microsoft.ManagedIdentity/userAssignedIdentities
  operationalinsights.azure.com/Workspace: resources.azure.com/ResourceGroup providers/Microsoft.OperationalInsights/workspaces
  compute.azure.com/DiskEncryptionSet: resources.azure.com/ResourceGroup providers/Microsoft.Compute/diskEncryptionSets
  keyvault.azure.com/Vault: resources.azure.com/ResourceGroup providers/Microsoft.KeyVault/vaults
