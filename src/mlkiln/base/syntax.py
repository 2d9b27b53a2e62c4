"""Parses other people's Python."""

import ast
import threading
import warnings

# Neither the parser nor the filter of warnings may be used by two threads at once:
# https://github.com/python/cpython/issues/106905
_ONE_AT_A_TIME = threading.Lock()


def parse_python(source: str | bytes, minor: int | None = None) -> ast.Module | None:
    """Return None if it is not valid, or not for the Python with this minor version."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source, feature_version=(3, minor) if minor else None)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
