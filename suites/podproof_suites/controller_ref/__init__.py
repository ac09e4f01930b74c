"""How a controller adopts and releases pods, and the patches by which it does."""
