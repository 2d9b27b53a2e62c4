"""Reads from the text of a setup.py which modules it compiles."""

import re

_COMPILES = re.compile(r"(Extension|\bcythonize)\s*\(")
_NAME_OF_AN_EXTENSION = re.compile(r"""Extension\s*\(\s*(?:name\s*=\s*)?["']([\w.]+)["']""")


def compiles(script: str) -> bool:
    return bool(_COMPILES.search(script))


def extensions_in(script: str) -> list[str]:
    """List those whose names it spells out."""
    return _NAME_OF_AN_EXTENSION.findall(script)
