"""The conditions that the kubelet sets as a pod comes up, or fails to, and their order."""
