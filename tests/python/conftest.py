"""Every test that takes `context` runs on the back end that CLUSTESS_BACKEND names."""

import os
from pathlib import Path

import pytest

import clustess

BACKEND = os.environ.get("CLUSTESS_BACKEND", "cpu")


@pytest.fixture
def context():
    return clustess.Context(BACKEND)


@pytest.fixture
def usd_data():
    if "CLUSTESS_DATA" not in os.environ:
        pytest.skip("CLUSTESS_DATA is not set")
    return Path(os.environ["CLUSTESS_DATA"], "usd")


def pytest_sessionstart():
    try:
        clustess.Context(BACKEND)
    except clustess.UnsupportedError as cause:
        pytest.exit(str(cause), 77)


def pytest_terminal_summary(terminalreporter):
    """In the form that tools/dev counts."""
    for outcome, label in (("passed", "[       OK ]"), ("failed", "[  ERROR   ]")):
        for report in terminalreporter.stats.get(outcome, []):
            terminalreporter.line(f"{label} {report.nodeid}")
