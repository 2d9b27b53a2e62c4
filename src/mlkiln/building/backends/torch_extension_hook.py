"""Runs setup.py with BuildExtension's call of ninja replaced: `python hook.py record|link BUILD_FOLDER ARG...`.

`record` writes BUILD_FOLDER/compile_commands.json and links nothing. `link` takes the objects from that folder.
It runs under the locked Python, which may be as old as 3.6.
"""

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
# For options as PyTorch spells them, the spelling that ccache and the launcher know.
_SPELLINGS = {" --generate-dependencies-with-compile ": " -MD ", " --dependency-output ": " -MF ", " -c -c ": " -c "}


def edges(folder: str, *rules: str) -> "list[dict[str, str]]":
    """List the commands of these rules in the ninja file that BuildExtension has written."""
    return list(json.loads(subprocess.check_output(["ninja", "-t", "compdb", *rules], cwd=folder)))


def object_name(extension: int, source: str) -> str:
    """Return the name of a source's object.

    setuptools' own name may hold the source's absolute path, which would make the object differ by folder.
    """
    # Replace what ninja or the shell would need quoted, and any `..`, which would lead out of the folder.
    safe_path = re.sub(r"[^\w./+-]|\.\.", "_", os.path.relpath(source))
    return f"objects/{extension}/{safe_path}.o"


def portable_entry(edge: "dict[str, str]", output: str, build: str) -> "dict[str, str]":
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
        if mode == "link":
            for edge in edges(build_directory, "cuda_devlink"):
                subprocess.check_call(["sh", "-c", edge["command"]], cwd=build_directory)

    import_module("setuptools")  # it brings its own distutils
    cpp_extension: Any = import_module("torch.utils.cpp_extension")
    cpp_extension._run_ninja_build = instead_of_ninja
    if mode == "record":
        import_module("distutils.unixccompiler").UnixCCompiler.link = lambda *_, **__: None
    sys.argv[:] = ["setup.py", *arguments]
    sys.path[0] = os.getcwd()
    runpy.run_path(os.path.abspath("setup.py"), run_name="__main__")
    if mode == "record":
        os.makedirs(build, exist_ok=True)
        with open(os.path.join(build, "compile_commands.json"), "w") as database:
            json.dump(entries, database, indent=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
