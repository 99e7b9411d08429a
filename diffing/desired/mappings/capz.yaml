# The specs of CAPZ's AzureManagedControlPlane and AzureManagedMachinePool (v1beta1). README.md explains the rules.
controlPlane:
  ignore: [resourceGroupName, subscriptionID,
    # CAPZ's own.
    identityRef, azureEnvironment, controlPlaneEndpoint, machineTemplate, enablePreviewFeatures]
  fields:
    location: location
    additionalTags: {to: tags, as: additional}
    sku: {to: sku, same: [tier]}
    identity:
      to: identity
      same: [type]
      fields:
        userAssignedIdentityResourceID: {to: userAssignedIdentities, as: identity}
    kubeletUserAssignedIdentity: properties.identityProfile.kubeletidentity.resourceId
    version: {to: properties.kubernetesVersion, as: version}
    dnsPrefix: properties.dnsPrefix
    nodeResourceGroupName: properties.nodeResourceGroup
    disableLocalAccounts: properties.disableLocalAccounts
    addonProfiles: {to: properties.addonProfiles, as: byName}
    aadProfile: {to: properties.aadProfile, same: [managed, adminGroupObjectIDs]}
    oidcIssuerProfile: {to: properties.oidcIssuerProfile, same: [enabled]}
    autoUpgradeProfile: {to: properties.autoUpgradeProfile, same: [upgradeChannel]}
    httpProxyConfig: {to: properties.httpProxyConfig, same: [httpProxy, httpsProxy, trustedCa]}
    apiServerAccessProfile:
      to: properties.apiServerAccessProfile
      same: [authorizedIPRanges, enablePrivateCluster, privateDNSZone, enablePrivateClusterPublicFQDN]
    securityProfile:
      to: properties.securityProfile
      fields:
        workloadIdentity: {to: workloadIdentity, same: [enabled]}
        imageCleaner: {to: imageCleaner, same: [enabled, intervalHours]}
        azureKeyVaultKms:
          to: azureKeyVaultKms
          same: [enabled, keyVaultNetworkAccess]
          fields: {keyID: keyId, keyVaultResourceID: keyVaultResourceId}
        defender:
          to: defender
          fields:
            logAnalyticsWorkspaceResourceID: logAnalyticsWorkspaceResourceId
            securityMonitoring: {to: securityMonitoring, same: [enabled]}

    networkPlugin: properties.networkProfile.networkPlugin
    networkPluginMode: properties.networkProfile.networkPluginMode
    networkPolicy: properties.networkProfile.networkPolicy
    networkDataplane: properties.networkProfile.networkDataplane
    outboundType: properties.networkProfile.outboundType
    dnsServiceIP: properties.networkProfile.dnsServiceIP
    loadBalancerSKU: properties.networkProfile.loadBalancerSku
    loadBalancerProfile:
      to: properties.networkProfile.loadBalancerProfile
      same: [allocatedOutboundPorts, idleTimeoutInMinutes]
      fields:
        managedOutboundIPs: managedOutboundIPs.count
        outboundIPs: {to: outboundIPs.publicIPs, as: ids}
        outboundIPPrefixes: {to: outboundIPPrefixes.publicIPPrefixes, as: ids}

    autoscalerProfile:
      to: properties.autoScalerProfile
      fields:
        expander: expander
        balanceSimilarNodeGroups: balance-similar-node-groups
        maxEmptyBulkDelete: max-empty-bulk-delete
        maxGracefulTerminationSec: max-graceful-termination-sec
        maxNodeProvisionTime: max-node-provision-time
        maxTotalUnreadyPercentage: max-total-unready-percentage
        newPodScaleUpDelay: new-pod-scale-up-delay
        okTotalUnreadyCount: ok-total-unready-count
        scanInterval: scan-interval
        scaleDownDelayAfterAdd: scale-down-delay-after-add
        scaleDownDelayAfterDelete: scale-down-delay-after-delete
        scaleDownDelayAfterFailure: scale-down-delay-after-failure
        scaleDownUnneededTime: scale-down-unneeded-time
        scaleDownUnreadyTime: scale-down-unready-time
        scaleDownUtilizationThreshold: scale-down-utilization-threshold
        skipNodesWithLocalStorage: skip-nodes-with-local-storage
        skipNodesWithSystemPods: skip-nodes-with-system-pods

pool:
  ignore: [providerIDList]
  same: [name, mode, osDiskSizeGB, osDiskType, osType, availabilityZones, nodeLabels, maxPods, enableUltraSSD, enableFIPS,
    enableNodePublicIP, enableEncryptionAtHost, nodePublicIPPrefixID, scaleSetPriority, scaleDownMode, spotMaxPrice,
    kubeletDiskType]
  fields:
    sku: vmSize
    additionalTags: tags
    taints: {to: nodeTaints, as: taints}
    scaling:
      with: {enableAutoScaling: true}
      fields: {minSize: minCount, maxSize: maxCount}
    kubeletConfig:
      to: kubeletConfig
      same: [cpuManagerPolicy, cpuCfsQuota, cpuCfsQuotaPeriod, imageGcHighThreshold, imageGcLowThreshold, topologyManagerPolicy,
        allowedUnsafeSysctls, failSwapOn, containerLogMaxSizeMB, containerLogMaxFiles, podMaxPids]
    linuxOSConfig:
      to: linuxOSConfig
      same: [swapFileSizeMB, transparentHugePageEnabled, transparentHugePageDefrag, sysctls]
