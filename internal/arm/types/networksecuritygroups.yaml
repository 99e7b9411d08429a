type: Microsoft.Network/networkSecurityGroups
noun: NSG
mode: compared
read: {apiVersion: 2025-09-01, by: subscription, order: 3, changes: true}
links: {attachedTo: properties.subnets}
life: properties.resourceGuid
children:
  securityRules: {noun: security rule, list: properties.securityRules}

oneOrMany:
  properties.securityRules[].properties.sourceAddressPrefix: sourceAddressPrefixes
  properties.securityRules[].properties.destinationAddressPrefix: destinationAddressPrefixes
  properties.securityRules[].properties.sourcePortRange: sourcePortRanges
  properties.securityRules[].properties.destinationPortRange: destinationPortRanges
defaults:
  properties.flushConnection: false
derived:
  - properties.{securityRules,defaultSecurityRules}[].type
# An association is made on the other resource, and losing one is a real change here.
selfMoving:
  properties.{networkInterfaces,subnets,flowLogs}: always
caseless:
  - properties.securityRules[].properties.{source,destination}AddressPrefix
spellings:
  properties.securityRules[].properties.{source,destination}{AddressPrefix,AddressPrefixes[]}: address
