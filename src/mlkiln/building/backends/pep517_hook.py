"""Calls a hook of a project's back end (PEP 517). Its one argument is JSON: see `pep517.hook_command`.

It runs under the wheel's Python, which may be as old as 3.6, and so imports nothing of mlkiln.
"""

import glob
import importlib
import json
import os
import sys
import tempfile
from typing import Any


def numbered_folder(*_args: object, **_options: object) -> str:
    """Stand in for tempfile.mkdtemp, with the first free name of hook-0, hook-1 and so on."""
    number = 0
    while True:
        path = os.path.join(tempfile.gettempdir(), f"hook-{number}")
        if not os.path.exists(path):
            os.mkdir(path)
            return path
        number += 1


def in_order(listing: Any) -> Any:
    """Wrap a function that lists files, so that its result is sorted."""
    return lambda *args, **options: sorted(listing(*args, **options))


def load_backend(name: str) -> Any:
    """Import a back end that is named as MODULE, or as MODULE:OBJECT.ATTRIBUTE."""
    module, _, attributes = name.partition(":")
    backend = importlib.import_module(module)
    for attribute in attributes.split("."):
        if attribute:
            backend = getattr(backend, attribute)
    return backend


def main(call: "dict[str, Any]") -> None:
    # An install prefix is a temporary folder, and a list of sources follows the file system's order. With either left
    # to chance, no two builds would be alike.
    tempfile.mkdtemp = numbered_folder  # type: ignore[assignment]
    glob.glob = in_order(glob.glob)
    os.listdir = in_order(os.listdir)
    sys.path[:1] = map(os.path.abspath, call["path"])  # the project's `backend-path`, in place of this script's folder
    backend = load_backend(call["backend"])
    if call["hook"] in ("build_wheel", "build_editable"):
        getattr(backend, call["hook"])(call["output"], call["settings"])
        return
    requirements = []
    if hasattr(backend, call["hook"]):  # it is optional
        requirements = getattr(backend, call["hook"])(call["settings"])
    with open(call["output"], "w") as output:
        json.dump(requirements, output)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
