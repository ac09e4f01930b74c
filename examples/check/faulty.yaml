# Three mistakes that `podproof check` finds: no SIGTERM handler, a classic sidecar, a wrong port.
apiVersion: apps/v1
kind: Deployment
metadata: {name: deaf}
spec:
  selector: {matchLabels: {app: deaf}}
  template:
    metadata: {labels: {app: deaf}}
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - name: worker
          image: registry.k8s.io/e2e-test-images/busybox:1.37.0-1
          command: [sh, -c, "while true; do sleep 1; done"]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: registry.k8s.io/e2e-test-images/busybox:1.37.0-1
          command: [sh, -c, "echo migrated"]
        - name: proxy
          image: registry.k8s.io/e2e-test-images/busybox:1.37.0-1
          command: [sh, -c, "trap 'exit 0' TERM; sleep 86400 & wait"]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: misprobed}
spec:
  selector: {matchLabels: {app: misprobed}}
  template:
    metadata: {labels: {app: misprobed}}
    spec:
      containers:
        - name: web
          image: registry.k8s.io/e2e-test-images/busybox:1.37.0-1
          command: [sh, -c, "trap 'exit 0' TERM; httpd -f -p 8080 -h /tmp & wait"]
          readinessProbe: {httpGet: {port: 9090}, periodSeconds: 2}
