# Fill in REGISTRY, VERSION and SERVER here and CLIENT_ID in identity.yaml, then:
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: aksdrift

resources:
  - identity.yaml
  - cronjobs.yaml

patches:
  - path: job-settings.yaml
    target:
      kind: CronJob

images:
  - name: aksdrift
    newName: REGISTRY/aksdrift
    newTag: VERSION

configMapGenerator:
  - name: aksdrift
    literals:
      # IDs with commas between. With neither, every subscription that the identity can read.
      - SUBSCRIPTIONS=
      - WORKSPACES=
      - AKSDRIFT_DB=postgres://aksdrift@SERVER.postgres.database.azure.com/aksdrift
      - AKSDRIFT_DB_ENTRA=true
      # Never fall back on the node's identity.
      - AZURE_TOKEN_CREDENTIALS=WorkloadIdentityCredential
      # Leave it empty to push no metrics.
      - PUSHGATEWAY_URL=http://aksdrift-pushgateway:9091
