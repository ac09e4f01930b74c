"""Which manager owns which field of an object, and server-side apply, which builds on that."""
