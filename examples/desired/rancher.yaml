# Synthetic. What the team had saved of Rancher's imported cluster before the week began; null is left to Azure.
apiVersion: management.cattle.io/v3
kind: Cluster
metadata:
  name: c-shop1
spec:
  displayName: shop
  aksConfig:
    imported: true
    clusterName: shop
    resourceGroup: rg-shop
    resourceLocation: westeurope
    kubernetesVersion: 1.32.4
    authorizedIpRanges: null
    tags: null
    nodePools:
      - name: system
        mode: System
        vmSize: Standard_D4s_v5
        orchestratorVersion: 1.32.4
        enableAutoScaling: false
        count: 2
        nodeTaints:
          - CriticalAddonsOnly=true:NoSchedule
      - name: regular
        mode: User
        vmSize: Standard_D4s_v5
        orchestratorVersion: 1.32.4
        enableAutoScaling: true
        minCount: 1
        maxCount: 10
        nodeLabels:
          team: checkout
      - name: spot
        mode: User
        vmSize: Standard_D4s_v5
        orchestratorVersion: 1.30.9
        enableAutoScaling: true
        minCount: 1
        maxCount: 10
        nodeLabels:
          kubernetes.azure.com/scalesetpriority: spot
        nodeTaints:
          - kubernetes.azure.com/scalesetpriority=spot:NoSchedule
