"""The API server's own rules: what a client may rely on, whichever cluster it talks to."""
