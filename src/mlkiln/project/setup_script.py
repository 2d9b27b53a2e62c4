"""What can be read from a setup.py without running it."""

import ast
import warnings
from functools import cached_property
from typing import Any


class SetupScript:
    """The text of a setup.py. One that is not valid Python says nothing."""

    def __init__(self, text: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._nodes = list(ast.walk(ast.parse(text)))
        except (SyntaxError, ValueError):
            self._nodes = []

    @cached_property
    def imports(self) -> set[str]:
        """Return the top-level names of the modules that it imports."""
        modules = []
        for node in self._nodes:
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules.append(node.module or "")
        return {module.partition(".")[0] for module in modules}

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """Return those arguments of `setup(...)` that are literals, or names of literals."""
        assigned: dict[str, ast.expr] = {}
        keywords = []
        for node in self._nodes:
            if isinstance(node, ast.Assign):
                name = ast.unparse(node.targets[0])
                # Of a name that is assigned twice, only running the script tells the value.
                assigned[name] = node.targets[0] if name in assigned else node.value
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
                keywords += node.keywords

        arguments = {}
        for keyword in keywords:
            try:
                expression = assigned.get(ast.unparse(keyword.value), keyword.value)
                value = ast.literal_eval(expression)
            except (ValueError, TypeError):
                continue
            if isinstance(value, str) and keyword.arg in ("install_requires", "setup_requires"):
                value = value.splitlines()  # setuptools takes lines of text for a list
            arguments[keyword.arg or ""] = value
        return arguments
