import pytest

from tests.practice.billed import billed_api


@pytest.fixture
def real():
    with billed_api() as server:
        yield server
