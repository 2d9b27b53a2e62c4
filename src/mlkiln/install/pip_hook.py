"""Gives `pip install` the constraints of its environment. It imports nothing of mlkiln, and runs on 3.6.

pip.conf cannot do that: its `constraint` takes a path that is absolute and has no space, hides the user's own, and
gives way to PIP_CONSTRAINT. So the file is added to the options that pip has parsed, as one more -c would be.
"""

import atexit
import os
import sys

CONSTRAINTS = "constraints.txt"  # in a version of an installation; a line is `REQUIREMENT  # why`
SWITCH = "MLKILN_PIP_GUARD"
_ELSEWHERE = ("target_dir", "prefix_path", "root_path")  # pip's own build environments are made with --prefix


def plain_name(text: str) -> str:
    """Return the normalised name with which a requirement begins."""
    import re

    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", text)[0]).lower()


def installed_versions(site: str) -> "dict[str, str]":
    versions = {}
    for entry in os.listdir(site):
        stem, suffix = os.path.splitext(entry)
        parts = stem.split("-")
        if suffix in (".dist-info", ".egg-info") and len(parts) > 1:
            versions[plain_name(parts[0])] = parts[1]
    return versions


def lines_in_force(root: str, site: str) -> "list[str]":
    """Leave out the constraints that the user has overridden, or pip would undo that at the next chance."""
    from importlib import import_module

    requirement_of = import_module("pip._vendor.packaging.requirements").Requirement
    installed = installed_versions(site)
    with open(os.path.join(root, CONSTRAINTS), encoding="ascii") as file:
        stored = [line.strip() for line in file if line[:1].isalnum()]
    lines = []
    for line in stored:
        version = installed.get(plain_name(line))
        releases = requirement_of(line.partition("  # ")[0]).specifier
        if version is None or releases.contains(version, prereleases=True):
            lines.append(line)
    return lines


def names_in_conflict(error: "BaseException | None") -> "set[str]":
    causes = getattr(getattr(error, "__cause__", None), "causes", ())  # of resolvelib's ResolutionImpossible
    return {plain_name(getattr(cause.requirement, "name", "")) for cause in causes}


def explain(lines: "list[str]", names: "set[str]", root: str) -> None:
    import shlex

    relevant = [line for line in lines if plain_name(line) in names]
    if not relevant:
        return
    prefix = os.path.dirname(os.path.dirname(root))
    name = plain_name(relevant[0])
    text = ["", "mlkiln made this environment for one machine, and holds pip to:"]
    text += ["  " + line for line in relevant]
    text.append(f"For another choice that runs there: mlkiln install --prefix {shlex.quote(prefix)} --add PACKAGE")
    text.append(f"To let pip change {name} all the same: {SWITCH}=off pip install ...")
    sys.stderr.write("\n".join(text) + "\n")


def constrain(options: object, arguments: "list[str]") -> None:
    import logging
    import tempfile

    site = os.path.dirname(os.path.realpath(__file__))
    root = os.path.normpath(f"{site}/../../../..")
    values = vars(options)
    for option in _ELSEWHERE:
        if values.get(option) and os.path.realpath(values[option]) not in (site, f"{root}/env", "/"):
            return
    lines = lines_in_force(root, site)
    descriptor, path = tempfile.mkstemp(prefix="mlkiln-constraints-", suffix=".txt")
    atexit.register(os.remove, path)
    with open(descriptor, "w") as file:
        file.write("\n".join(lines) + "\n")
    values["constraints"] = [*values["constraints"], path]

    names = set() if values.get("quiet") else set(map(plain_name, arguments))

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            names.update(names_in_conflict(sys.exc_info()[1]))  # pip logs its last error while it handles it

    logging.getLogger("pip").addHandler(Listener(logging.ERROR))
    atexit.register(explain, lines, names, root)


def may_be_installing() -> bool:
    if hasattr(sys, "argv"):
        return "install" in sys.argv
    try:
        with open("/proc/self/cmdline", "rb") as file:  # Python 3.6 sets sys.argv later
            return b"install" in file.read().split(b"\0")
    except OSError:
        return True


def start() -> None:
    if os.environ.get(SWITCH) == "off" or not may_be_installing():
        return
    import optparse

    check_values = optparse.OptionParser.check_values
    if check_values.__module__ == __name__:  # `site` may read a .pth file twice
        return

    def with_constraints(parser: optparse.OptionParser, options: optparse.Values, arguments: "list[str]") -> object:
        if type(parser).__module__.startswith("pip.") and getattr(parser, "name", "") == "install":
            try:
                constrain(options, arguments)
            except Exception as error:  # pip must stay usable, whatever a later release of it changes
                sys.stderr.write(f"WARNING: pip is not held to the releases that mlkiln chose: {error!r}\n")
        return check_values(parser, options, arguments)

    setattr(optparse.OptionParser, "check_values", with_constraints)  # noqa: B010 - mypy refuses the assignment
