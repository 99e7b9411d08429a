# Synthetic. What `kubectl -n kube-system get configmap cluster-autoscaler-priority-expander -o yaml` would print.
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: kube-system
data:
  priorities: |-
    100:
      - .*regular.*
    50:
      - .*spot.*
