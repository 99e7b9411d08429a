# What each job runs, and when. job-settings.yaml adds what they share.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: aksdrift-collect
spec:
  schedule: "*/15 * * * *"
  jobTemplate:
    spec:
      backoffLimit: 0 # The next run fetches what this one missed.
      template:
        spec:
          containers:
            - name: aksdrift
              # Prometheus cannot scrape a job that has ended, so its metrics are pushed, also after a failure.
              command:
                - sh
                - -c
                - |
                  aksdrift "$@"
                  status=$?
                  if [ -n "$PUSHGATEWAY_URL" ] && [ -s /tmp/aksdrift.prom ]; then
                    timeout 30 wget -q -O /dev/null --post-file /tmp/aksdrift.prom "$PUSHGATEWAY_URL/metrics/job/aksdrift" ||
                      echo "the metrics were not pushed" >&2
                  fi
                  exit $status
                - sh
              args:
                - collect
                - --subscription=$(SUBSCRIPTIONS)
                - --workspace=$(WORKSPACES)
                - --metrics-file=/tmp/aksdrift.prom
                - --notify
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: aksdrift-prune
spec:
  schedule: "7 3 * * *"
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        spec:
          containers:
            - name: aksdrift
              args: [prune, --older-than=90d]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: aksdrift-report
spec:
  schedule: "7 7 * * 1"
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        spec:
          containers:
            - name: aksdrift
              args: [report, --since=7d, --notify]
