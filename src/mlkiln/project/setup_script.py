"""What can be read from a setup.py without running it."""

import ast
from functools import cached_property
from typing import Any

from mlkiln.base.syntax import parse_python
from mlkiln.project.setup_lists import ListReader, StatedList, entries_of


class SetupScript:
    """The text of a setup.py. One that is not valid Python says nothing."""

    def __init__(self, text: str) -> None:
        tree = parse_python(text)
        self._nodes = list(ast.walk(tree)) if tree else []

    @property
    def is_valid(self) -> bool:
        return bool(self._nodes)

    def requirements(self) -> StatedList:
        """Return what `install_requires` is seen to hold."""
        expression = self._expression_of("install_requires")
        if expression is None:
            return StatedList()
        return self._lists.read(expression)

    def extras(self) -> dict[str, StatedList]:
        """Return what `extras_require` is seen to hold, by its keys."""
        expression = self._expression_of("extras_require")
        if expression is None:
            return {}
        return self._lists.read_mapping(expression)

    @cached_property
    def _lists(self) -> ListReader:
        return ListReader(self._nodes)

    def _expression_of(self, argument: str) -> ast.expr | None:
        """Find an argument of `setup(...)`, or else an entry of a dictionary that may be passed to it."""
        for keyword in self._keywords:
            if keyword.arg == argument:
                return keyword.value
        for node in self._nodes:
            for key, value in entries_of(node):
                if key == argument:
                    return value
        return None

    @cached_property
    def _keywords(self) -> list[ast.keyword]:
        keywords = []
        for node in self._nodes:
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
                keywords += node.keywords
        return keywords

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
        for node in self._nodes:
            if isinstance(node, ast.Assign):
                name = ast.unparse(node.targets[0])
                # Of a name that is assigned twice, only running the script tells the value.
                assigned[name] = node.targets[0] if name in assigned else node.value

        arguments = {}
        for keyword in self._keywords:
            try:
                expression = assigned.get(ast.unparse(keyword.value), keyword.value)
                value = ast.literal_eval(expression)
            except (ValueError, TypeError):
                continue
            if isinstance(value, str) and keyword.arg in ("install_requires", "setup_requires"):
                value = value.splitlines()  # setuptools takes lines of text for a list
            arguments[keyword.arg or ""] = value
        return arguments
