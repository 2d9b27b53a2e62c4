"""Fills in ${NAME} as pip does in a requirements file, and keeps the values that may be secret out of sight."""

import os
import re

_VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")
_SECRET_NAME = re.compile("TOKEN|KEY|SECRET|PASS|PWD$|PAT$|AUTH|CRED")
_LIKE_A_VERSION = re.compile(r"[a-z]{0,5}[\d.]{0,8}")  # as in torch-${TORCH}+${CUDA}.html

# The variables that this process has filled in, by their values. Any later message or lock may quote one.
_hidden: dict[str, str] = {}


def expand_variables(text: str) -> str:
    """Replace each ${NAME} whose variable is set. No other form is a variable to pip."""
    return _VARIABLE.sub(_value, text)


def unset_variables(text: str) -> list[str]:
    return [name for name in _VARIABLE.findall(text) if not os.environ.get(name)]


def is_variable(text: str) -> bool:
    return _VARIABLE.fullmatch(text) is not None


def with_variable_names(text: str) -> str:
    """Undo `expand_variables` for the values that may be secret."""
    for value in sorted(_hidden, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", _hidden[value], text)
    return text


def _value(variable: re.Match[str]) -> str:
    value = os.environ.get(variable[1])
    if not value:
        return variable[0]
    is_a_folder = value.startswith("/")
    if not is_a_folder and (_SECRET_NAME.search(variable[1]) or not _LIKE_A_VERSION.fullmatch(value)):
        _hidden[value] = variable[0]
    return value
