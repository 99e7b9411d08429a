# Holds the collector's last metrics for Prometheus to scrape.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aksdrift-pushgateway
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: aksdrift-pushgateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: aksdrift-pushgateway
    spec:
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: pushgateway
          image: prom/pushgateway:v1.11.1
          ports:
            - {name: http, containerPort: 9091}
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: aksdrift-pushgateway
  labels:
    app.kubernetes.io/name: aksdrift-pushgateway
spec:
  selector:
    app.kubernetes.io/name: aksdrift-pushgateway
  ports:
    - {name: http, port: 9091}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: aksdrift
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: aksdrift-pushgateway
  endpoints:
    - port: http
      honorLabels: true
