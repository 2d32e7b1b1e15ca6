"""The environment of a program under test."""

import os
from unittest import mock


def environment_for(url, key="practice"):
    """None of this computer's own keys or proxies, so that `url` is all that it can reach."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("ANTHROPIC_") and not name.lower().endswith("_proxy")
    }
    return kept | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": key}


def pointed_at(url, key="practice"):
    """The same for this process, for the length of a `with` block."""
    return mock.patch.dict(os.environ, environment_for(url, key), clear=True)
