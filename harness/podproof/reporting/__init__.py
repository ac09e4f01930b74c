"""A run's results, its verdict, and the forms in which people and pipelines read them."""
