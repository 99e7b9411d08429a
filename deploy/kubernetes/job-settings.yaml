# A patch on every CronJob.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: any
spec:
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 7200 # A job that hangs would block every later run.
      template:
        metadata:
          labels:
            app.kubernetes.io/name: aksdrift
            azure.workload.identity/use: "true"
        spec:
          serviceAccountName: aksdrift
          restartPolicy: Never
          nodeSelector:
            kubernetes.io/os: linux
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: aksdrift
              image: aksdrift
              envFrom:
                - configMapRef:
                    name: aksdrift
                - secretRef:
                    name: aksdrift # holds AKSDRIFT_WEBHOOK_URL
              resources:
                requests: {cpu: 250m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: tmp
              emptyDir: {}
