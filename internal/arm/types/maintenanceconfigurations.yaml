type: Microsoft.ContainerService/managedClusters/maintenanceConfigurations
noun: maintenance window
mode: compared
read: {apiVersion: 2026-05-01, by: cluster, order: 7, optional: true}

keys:
  properties.timeInWeek: day
  properties.{notAllowedTime,maintenanceWindow.notAllowedDates}: start
defaults:
  properties.maintenanceWindow.utcOffset: "+00:00"
derived: [type]
spellings:
  properties.notAllowedTime[].{start,end}: time
