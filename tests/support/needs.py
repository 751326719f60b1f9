"""What a test needs besides Python."""

import os

import pytest


def require(is_there, what):
    """Skip a test that lacks something in a plain clone; in CI that is a failure."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
