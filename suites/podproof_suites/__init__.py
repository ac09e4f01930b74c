"""The conformance suites, one package each. The cases are credited in NOTICE."""
