type: Microsoft.Network/routeTables
noun: route table
mode: compared
read: {apiVersion: 2025-09-01, by: subscription, order: 3, changes: true}
links: {attachedTo: properties.subnets}
life: properties.resourceGuid
children:
  routes: {noun: route, list: properties.routes}

defaults:
  properties.disableBgpRoutePropagation: false
  properties.disablePeeringRoute: None
  properties.routes[].properties.hasBgpOverride: false
derived:
  - properties.routes[].type
selfMoving:
  properties.subnets: always

sentEarly:
  - properties.{disablePeeringRoute,resourceGuid}
  - properties.routes[].properties.hasBgpOverride
