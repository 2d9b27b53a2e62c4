"""Loads NVIDIA's libraries for a framework just before it is imported. It runs in the installed environment.

A library that is loaded already is the one that the framework gets when it asks for that name. So nothing depends on
LD_LIBRARY_PATH or on activating the environment, and a program that does not import the framework is left alone.
"""

import os
import sys

TYPE_CHECKING = False  # importing `typing` would slow down every start of Python
if TYPE_CHECKING:
    from typing import Any

FOLDER = "cuda"  # in a version of an installation, with one folder for each framework's top module
SETTINGS = "settings.json"


def start(*modules: str) -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):  # `site` may read a .pth file twice
        sys.meta_path.insert(0, _Finder(modules))


def folder_of(module: str) -> str:
    site = os.path.dirname(os.path.realpath(__file__))
    return os.path.normpath(os.path.join(site, "../../../..", FOLDER, module))


class _Finder:
    def __init__(self, modules: "tuple[str, ...]") -> None:
        self._modules = modules

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in self._modules:
            return None
        for finder in sys.meta_path:
            if finder is self or not hasattr(finder, "find_spec"):
                continue
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                _prepare_before_running(name, spec.loader)
                return spec
        return None


def _prepare_before_running(name: str, loader: "Any") -> None:
    """Many packages only ask whether a framework is there, so finding it must load nothing."""
    if loader is None:
        return
    run = loader.exec_module

    def prepare_and_run(module: "Any") -> None:
        if module.__name__ == name:
            _prepare(name)
        run(module)

    loader.exec_module = prepare_and_run


def _prepare(module: str) -> None:
    import json

    folder = folder_of(module)
    with open(os.path.join(folder, SETTINGS), encoding="utf-8") as file:
        settings = json.load(file)
    for name, value in settings["variables"].items():
        os.environ[name] = value.format(folder=folder)
    for name, value in settings["flags"].items():
        _put_first(name, value.format(folder=folder), " ")
    if settings["has_ptxas"]:
        _put_first("PATH", os.path.join(folder, "bin"), ":")
    for library in settings["libraries"]:
        if not _is_loaded(library):
            _load(os.path.join(folder, "lib", library), module)
    # Python finds the same files under these names, and glibc then knows the loaded libraries by them too.
    for library in settings["plain_names"]:
        _load(library, module)


def _load(library: str, module: str) -> None:
    import ctypes

    try:
        ctypes.CDLL(library)
    except OSError as error:  # it may still work on the CPU, but must not do so in silence
        print(f"mlkiln: {module} cannot use the GPU: {error}", file=sys.stderr)


def _is_loaded(library: str) -> bool:
    """Tell whether another framework has loaded its copy. A second one in the same process would not be used."""
    import ctypes

    try:
        ctypes.CDLL(library, mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def _put_first(variable: str, value: str, separator: str) -> None:
    present = os.environ.get(variable, "")
    if value not in present:
        os.environ[variable] = separator.join(filter(None, [value, present]))
