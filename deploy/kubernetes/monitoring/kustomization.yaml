# Needs the Prometheus Operator: kubectl apply -k deploy/kubernetes/monitoring
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: aksdrift

resources:
  - pushgateway.yaml
  - alerts.yaml
