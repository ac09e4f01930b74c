"""The connection to a real API server: the kubeconfig, credentials, retries and watches."""
