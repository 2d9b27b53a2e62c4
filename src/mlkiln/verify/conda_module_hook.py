"""Imports a package of conda-forge, in the installed environment. It imports nothing of mlkiln, and runs on 3.6."""

import glob
import importlib
import json
import os
import re
import sys

_MODULE = re.compile(r"lib/python[\d.]+/site-packages/([A-Za-z]\w*)(/.*)?\.(py|[^/]+\.so)")


def import_conda_package(name: str) -> None:
    """One of its modules must import. A package that has none stands for those that it holds to its own version."""
    records = {}
    for path in glob.glob(os.path.join(glob.escape(sys.prefix), "../python/conda-meta/*.json")):
        with open(path, encoding="utf-8") as file:
            record = json.load(file)
        records[record["name"]] = record
    files = list(records[name]["files"])
    for spec in records[name]["depends"]:
        part = records.get(spec.split()[0])
        if part and part["version"] == records[name]["version"] and part["name"] != "python":
            files += part["files"]
    modules = {match.group(1) for match in map(_MODULE.fullmatch, files) if match} - {"test", "tests"}
    namesakes = modules & {name.replace("-", "_")}
    errors = []
    for module in sorted(namesakes or modules):
        try:
            importlib.import_module(module)
            return
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0]
