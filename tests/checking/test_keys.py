"""Keys in a learner's text."""

import pytest

from grader.views.keys import holds_key, without_keys

SECRET = "Ab3" * 12


@pytest.mark.parametrize("spelling", [str, str.upper, str.title])
@pytest.mark.parametrize(
    "around", ["sk-ant-{}", "api_key = '{}'", 'apikey: "{}"', "auth_token='{}'", "key = '{}'"]
)
def test_a_key_is_found_in_any_letter_case(around, spelling):
    text = f"client = connect({spelling(around).format(SECRET)})"
    assert holds_key(text)
    assert SECRET not in without_keys(text)
