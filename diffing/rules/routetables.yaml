type: Microsoft.Network/routeTables
life: properties.resourceGuid
children:
  routes: properties.routes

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
