"""Calls a hook of a project's back end (PEP 517). Its one argument is JSON: see `pep517.hook_command`.

It runs under the wheel's Python, which may be as old as 3.7, and so imports nothing of mlkiln.
"""

from __future__ import annotations

import functools
import glob
import importlib
import itertools
import json
import os
import sys
import tempfile
from typing import Any


def numbered_folder(*_args: object, **_options: object) -> str:
    paths = (os.path.join(tempfile.gettempdir(), f"hook-{number}") for number in itertools.count())
    path = next(path for path in paths if not os.path.exists(path))
    os.mkdir(path)
    return path


def in_order(listing: Any) -> Any:
    return lambda *args, **options: sorted(listing(*args, **options))


def main(call: dict[str, Any]) -> None:
    # An install prefix is a temporary folder, and a list of sources follows the file system's order. With either left
    # to chance, no two builds would be alike.
    tempfile.mkdtemp = numbered_folder  # type: ignore[assignment]
    glob.glob, os.listdir = in_order(glob.glob), in_order(os.listdir)
    sys.path[:1] = map(os.path.abspath, call["path"])
    module, _, attributes = call["backend"].partition(":")
    backend: Any = functools.reduce(getattr, filter(None, attributes.split(".")), importlib.import_module(module))
    if call["hook"] == "build_wheel":
        backend.build_wheel(call["output"], call["settings"])
        return
    requirements: Any = getattr(backend, call["hook"], lambda settings: [])(call["settings"])
    with open(call["output"], "w") as output:
        json.dump(requirements, output)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
