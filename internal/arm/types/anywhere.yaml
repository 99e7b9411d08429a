# What holds for every type, also for one that has no file.
type: "*"
noun: resource
mode: listed
actions:
  write: {says: wrote}
  delete: {says: deleted}
  start/action: {says: started, effect: start}
  stop/action: {says: stopped, effect: stop}
  powerOff/action: {says: powered off, effect: stop}
  deallocate/action: {says: deallocated, effect: stop}
  restart/action: {says: restarted, effect: restart}
  redeploy/action: {says: redeployed, effect: restart}
  reimage/action: {says: reimaged, effect: reimage}
  runCommand/action: {says: ran a command on, effect: run-command}
readingActions: [list, get, query, read, join, retrieve, check, access, validate, health, whatIf]
ignoredOperations:
  # These can only be the causes of entries.
  - Microsoft.Authorization/policies/
  - Microsoft.Resources/deployments/
  # These are Azure's opinions of a resource.
  - Microsoft.Advisor/
  - Microsoft.AlertsManagement/alerts/
  - Microsoft.PolicyInsights/
  - Microsoft.Security/assessments/
  - Microsoft.Security/locations/
links:
  clusterGroupTag: aks-managed-cluster-rg
  clusterNameTag: aks-managed-cluster-name
  # The beginnings of the tags by which kops and Cluster API name their clusters.
  selfManagedTags: [KubernetesCluster, sigs.k8s.io_cluster-api-provider-azure_cluster_]

# These rules go by a member's name, at any depth outside users' data.
volatile: [etag, provisioningState, systemData]
tags: [tags]
caseless: [name, type, principalId, clientId, objectId, tenantId, resourceGuid]
spellings:
  location: location
sentEarly: [id, name, type, etag]
secrets: [customData, userData, protectedSettings]
