# What AKS does by itself, and so is no drift. A difference at or under `path` is ignored for `reason`: with `extra`,
# only where Azure has that value and nothing is declared; with `when`, only while Azure's value there `is` as given.
# A * is any pool, and the same one in `when`.
- path: properties.agentPoolProfiles[aksmanagedap]
  reason: added-by-aks

- &spot
  path: properties.agentPoolProfiles[*].nodeLabels[kubernetes.azure.com/scalesetpriority]
  extra: spot
  when: properties.agentPoolProfiles[*].scaleSetPriority
  is: Spot
  reason: added-by-aks
- <<: *spot
  path: properties.agentPoolProfiles[*].nodeLabels[kubernetes.azure.com/priority]
- <<: *spot
  path: properties.agentPoolProfiles[*].nodeTaints
  extra: kubernetes.azure.com/scalesetpriority=spot:NoSchedule

- path: properties.agentPoolProfiles[*].nodeTaints
  extra: CriticalAddonsOnly=true:NoSchedule
  when: sku.name
  is: Automatic
  reason: added-by-aks

- &stopped
  path: properties.agentPoolProfiles[*].count
  when: properties.agentPoolProfiles[*].powerState.code
  is: Stopped
  reason: stopped
- <<: *stopped
  when: properties.powerState.code
- <<: *stopped
  path: properties.agentPoolProfiles[*].powerState
  when: properties.powerState.code
