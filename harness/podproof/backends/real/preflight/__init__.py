"""The checks that run before any case, to find what would stop all of them."""
