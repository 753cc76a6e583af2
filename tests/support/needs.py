"""What some tests need from outside the project."""

import os
from pathlib import Path

import pytest


def unavailable(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def public_data(name):
    """A path in the folder of public data and API descriptions, if KEPT_TEST_DATA names one."""
    folder = os.environ.get("KEPT_TEST_DATA")
    return Path(folder) / name if folder else None


def require_data(name):
    return public_data(name) or pytest.skip("needs KEPT_TEST_DATA")
