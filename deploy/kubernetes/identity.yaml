apiVersion: v1
kind: Namespace
metadata:
  name: aksdrift
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: aksdrift
  annotations:
    azure.workload.identity/client-id: CLIENT_ID
# aksdrift never calls Kubernetes. Workload identity mounts a token of its own.
automountServiceAccountToken: false
