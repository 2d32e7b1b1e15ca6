"""The user's key and the address that it belongs to."""

import getpass
import os
import re
import warnings
from dataclasses import dataclass

from pydantic import HttpUrl, SecretStr

from grader.language import CourseError, say

KEY_VARIABLE = "ANTHROPIC_API_KEY"
ADDRESS_VARIABLE = "ANTHROPIC_BASE_URL"
REAL_HOST = "api.anthropic.com"
PRACTICE_KEY = "practice"

# For each variable that a kernel has replaced: the replacement, and the user's own value.
_set_aside: dict[str, tuple[str, SecretStr]] = {}
_typed: list[SecretStr] = []


@dataclass(frozen=True)
class Credentials:
    key: SecretStr
    address: str

    def without_key(self, body: bytes) -> bytes:
        return body.replace(self.key.get_secret_value().encode(), b"***")

    def forget_typed_key(self) -> None:
        if self.key in _typed:
            _typed.clear()


def set_aside(variable: str, replacement: str) -> None:
    """From now on, only live mode sees what the variable held."""
    _set_aside[variable] = replacement, _own_value(variable)
    os.environ[variable] = replacement


def find_credentials() -> Credentials:
    key = _own_value(KEY_VARIABLE)
    if key.get_secret_value() in ("", PRACTICE_KEY):
        key = _typed[0] if _typed else _ask_for_key()
        _typed[:] = [key]
    address = _own_value(ADDRESS_VARIABLE).get_secret_value() or f"https://{REAL_HOST}"
    try:
        HttpUrl(address)
    except ValueError:
        raise CourseError("live.bad-address") from None
    return Credentials(_checked(key), address.rstrip("/"))


def _own_value(variable: str) -> SecretStr:
    replacement, own = _set_aside.get(variable, ("", SecretStr("")))
    now = SecretStr(os.environ.get(variable, "").strip())
    return own if now.get_secret_value() == replacement else now


def _ask_for_key() -> SecretStr:
    try:
        # With no terminal, `getpass` warns and then shows what is typed.
        with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
            return _checked(SecretStr(getpass.getpass(f"{say('live.prompt')} ").strip()))
    except (getpass.GetPassWarning, EOFError, NotImplementedError):
        raise CourseError("live.no-key") from None


def _checked(key: SecretStr) -> SecretStr:
    if not key:
        raise CourseError("live.no-key")
    # An HTTP library would refuse such a header with an error that quotes it.
    if not re.fullmatch(r"[!-~]+", key.get_secret_value()):
        raise CourseError("live.bad-key")
    return key
