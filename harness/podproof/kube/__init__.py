"""The vocabulary that every layer shares: objects, times, errors, resources and the client."""
