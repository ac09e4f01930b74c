# An API server with nobody else writing to it. The controller manager and the scheduler look for
# their leases in a namespace that does not exist, so they are healthy but never start work.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  disableDefaultCNI: true
  kubeProxyMode: none
kubeadmConfigPatches:
  - |
    kind: ClusterConfiguration
    controllerManager:
      extraArgs:
        leader-elect-resource-namespace: switched-off
    scheduler:
      extraArgs:
        leader-elect-resource-namespace: switched-off
