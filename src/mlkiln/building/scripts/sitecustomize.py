"""This is the `sitecustomize` of every Python in a steered build. It imports nothing of mlkiln, and runs on 3.6.

A setup.py that asks PyTorch for the GPU is told of the planned one, since a builder seldom has it. Under `mlkiln run`,
a process that builds also gets a setuptools that suits its PyTorch, and that reuses nothing of another toolchain's.
The environment itself is not changed.
"""

import importlib
import importlib.machinery
import importlib.util
import os
import site
import sys
import types
from collections.abc import Callable
from typing import Any

_BUILD_TOOLS = ("setuptools", "pkg_resources", "distutils")
_RUNS_COMMANDS = ("distutils.dist", "setuptools._distutils.dist")


def is_asked_by_setup(frame: Any) -> bool:
    """Tell whether a call comes from a setup.py, and not straight from PyTorch.

    PyTorch itself, and a program that runs what it has compiled, must hear the truth.
    """
    if frame.f_globals.get("__name__", "").partition(".")[0] == "torch":
        return False
    while frame and os.path.basename(str(frame.f_globals.get("__file__"))) != "setup.py":
        frame = frame.f_back
    return bool(frame)


def answer_for_the_plan(cuda: Any, sm: str) -> None:
    """Patch `torch.cuda` so that a setup.py sees one GPU of the planned SM."""
    major, minor = map(int, sm.rstrip("af").split("."))
    card = types.SimpleNamespace(name=f"SM {sm}", major=major, minor=minor)

    def replace(name: str, answer: object) -> None:
        real = getattr(cuda, name)

        def function(*args: object, **options: object) -> object:
            if is_asked_by_setup(sys._getframe(1)):
                return answer
            return real(*args, **options)

        setattr(cuda, name, function)

    replace("is_available", True)
    replace("device_count", 1)
    replace("current_device", 0)
    replace("get_device_capability", (major, minor))
    replace("get_device_name", card.name)
    replace("get_device_properties", card)


def then(spec: Any, patch: "Callable[[Any], None]") -> Any:
    """Return a module's spec, with a loader that patches the module once it has run."""

    def load(module: Any) -> None:
        type(spec.loader).exec_module(spec.loader, module)
        patch(module)

    if spec and spec.loader:
        spec.loader.exec_module = load
    return spec


class Finder:
    """An import hook that acts on the first import of a build tool, and on the first of torch by a setup.py."""

    def __init__(self) -> None:
        # Each is cleared when it is used, since the search for the real module comes through this hook again.
        self.sm = os.environ.get("MLKILN_SM")
        self.tools = os.environ.get("MLKILN_BUILD_TOOLS")
        self.toolchain = os.environ.get("MLKILN_TOOLCHAIN")
        # It lies beside this file, whose folder is about to leave the search path.
        self.leftovers: Any = importlib.import_module("_mlkiln_leftovers") if self.toolchain else None

    def find_spec(self, name: str, path: Any = None, *_: object) -> Any:
        if name in _RUNS_COMMANDS and self.toolchain:
            spec = importlib.machinery.PathFinder.find_spec(name, path)
            return then(spec, lambda dist: self.leftovers.watch(dist, self.toolchain))
        # pip must not take these packages for the environment's own.
        if name in _BUILD_TOOLS and self.tools and "pip._internal" not in sys.modules:
            tools = self.tools
            self.tools = None
            sys.path.insert(0, tools)
            site.addsitedir(tools)
            return importlib.util.find_spec(name)
        if name == "torch" and self.sm and is_asked_by_setup(sys._getframe()):
            sm = self.sm
            self.sm = None
            return then(importlib.util.find_spec(name), lambda torch: answer_for_the_plan(torch.cuda, sm))
        return None


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, Finder())
    sys.path.remove(os.path.dirname(__file__))
    ours = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):  # the site's own, which this one hides
        importlib.import_module(__name__)
    sys.modules.setdefault("sitecustomize", ours)
