# Passes `podproof check`: it is probed, serves on after SIGTERM, and its proxy is a real sidecar.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers:
        - name: proxy
          image: registry.k8s.io/e2e-test-images/busybox:1.37.0-1
          restartPolicy: Always
          command: [sh, -c, "trap 'exit 0' TERM; sleep 86400 & wait"]
      containers:
        - name: web
          image: registry.k8s.io/e2e-test-images/busybox:1.37.0-1
          command:
            - sh
            - -c
            - trap 'sleep 4; exit 0' TERM; echo ok > /tmp/index.html; httpd -f -p 8080 -h /tmp & wait
          readinessProbe: {httpGet: {port: 8080}, periodSeconds: 2}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  maxUnavailable: 1
