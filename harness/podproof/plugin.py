"""The pytest plugin."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "podproof_check(check): the podproof case that a test runs")
