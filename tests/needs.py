"""Some tests need a program or package that learners don't install."""

import os

import pytest


def need(found, reason):
    """Skips without it, except in CI, where a skip would hide a broken set-up."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found
