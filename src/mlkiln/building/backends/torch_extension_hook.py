"""Runs setup.py with BuildExtension's call of ninja replaced: `python hook.py record|link BUILD_FOLDER ARG...`.

`record` writes BUILD_FOLDER/compile_commands.json and links nothing. `link` takes the objects from that folder.
It runs under the locked Python, which may be as old as 3.7.
"""

from __future__ import annotations

import itertools
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib import import_module
from typing import Any

_COMPILE_RULES = ("compile", "cuda_compile")
# As ccache and the launcher know them.
_SPELLINGS = {" --generate-dependencies-with-compile ": " -MD ", " --dependency-output ": " -MF ", " -c -c ": " -c "}


def edges(folder: str, *rules: str) -> list[dict[str, str]]:
    return list(json.loads(subprocess.check_output(["ninja", "-t", "compdb", *rules], cwd=folder)))


def object_name(extension: int, source: str) -> str:
    """setuptools' own name may hold the source's absolute path, which would make the object differ by folder."""
    return f"objects/{extension}/" + re.sub(r"[^\w./+-]|\.\.", "_", os.path.relpath(source)) + ".o"


def portable_entry(edge: dict[str, str], output: str, build: str) -> dict[str, str]:
    command = edge["command"].replace(edge["output"], output)
    for theirs, ours in _SPELLINGS.items():
        command = command.replace(theirs, ours)
    return {"directory": build, "command": command, "file": edge["file"], "output": output}


def main(mode: str, build: str, *arguments: str) -> None:
    extensions = itertools.count()
    entries: list[dict[str, str]] = []

    def instead_of_ninja(build_directory: str, *_: object, **__: object) -> None:
        extension = next(extensions)
        for edge in edges(build_directory, *_COMPILE_RULES):
            output = object_name(extension, edge["file"])
            if mode == "record":
                entries.append(portable_entry(edge, output, build))
            else:
                shutil.copyfile(os.path.join(build, output), edge["output"])
        for edge in edges(build_directory, "cuda_devlink") if mode == "link" else ():
            subprocess.check_call(["sh", "-c", edge["command"]], cwd=build_directory)

    import_module("setuptools")  # it brings its own distutils
    cpp_extension: Any = import_module("torch.utils.cpp_extension")
    cpp_extension._run_ninja_build = instead_of_ninja
    if mode == "record":
        import_module("distutils.unixccompiler").UnixCCompiler.link = lambda *_, **__: None
    sys.argv[:], sys.path[0] = ["setup.py", *arguments], os.getcwd()
    runpy.run_path(os.path.abspath("setup.py"), run_name="__main__")
    if mode == "record":
        os.makedirs(build, exist_ok=True)
        with open(os.path.join(build, "compile_commands.json"), "w") as database:
            json.dump(entries, database, indent=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
