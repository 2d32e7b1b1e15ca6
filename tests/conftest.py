import os

import pytest
from hypothesis import settings

from grader.language import LANGUAGE_VARIABLE, speaking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.pop(LANGUAGE_VARIABLE, None)


@pytest.fixture(autouse=True)
def in_english():
    """Commands and lessons choose a language for the whole process."""
    with speaking("en"):
        yield
