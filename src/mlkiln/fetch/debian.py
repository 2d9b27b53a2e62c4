"""Finds Debian's packages through apt with a private state folder.

That needs no root, and the system's own lists stay untouched.
"""

import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.base.settings import debian_mirror_advice, load_settings
from mlkiln.machine.apt import debian_archives


def file_urls(artifact: Artifact, home: Home) -> Iterator[str]:
    """Yield the URLs at which the file may be, to be tried in turn."""
    archives = debian_archives()
    if not archives:
        raise Unavailable("this machine's apt does not point at Debian", debian_mirror_advice())
    suite, _, component = artifact.channel.partition("/")
    if not (load_settings().debian_mirror or artifact.file.endswith(".deb")):
        for url in _source_urls(archives[0], suite, component, artifact.package, home):
            if unquote(url.rpartition("/")[2]) == artifact.file:
                yield url
                return
    # The pool keeps a file for a while after its suite has moved on to a later version.
    folder = _pool_folder(component, artifact.package)
    for archive in archives:
        yield f"{archive}/{folder}/{quote(artifact.file)}"


def _pool_folder(component: str, package: str) -> str:
    """Return the folder of a source package. The pool sorts by the first letter, and libraries by the first four."""
    initial = package[:4] if package.startswith("lib") else package[:1]
    return f"pool/{component}/{initial}/{package}"


def _source_urls(archive: str, suite: str, component: str, package: str, home: Home) -> list[str]:
    apt = _private_apt(archive, suite, component, home)
    listed = process.capture([*apt, "source", "--only-source", "--print-uris", "-qq", package], cwd=home.indexes)
    # The line of a file starts with its URL in single quotes.
    return [shlex.split(line)[0] for line in listed.stdout.splitlines() if line.startswith("'")]


@cache
def _private_apt(archive: str, suite: str, component: str, home: Home) -> tuple[str, ...]:
    """Update a private list of the suite's sources, and return the apt-get command that reads it."""
    state = home.indexes / f"apt-{suite}-{component}"
    settings: dict[str, str | Path] = {
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state / "cache",
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "none",
    }
    # The system's update hooks would write outside MLKILN_HOME.
    write_text(state / "apt.conf", "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n")
    flags = [f"-o{name}={value}" for name, value in settings.items()]
    apt = ("apt-get", "-c", str(state / "apt.conf"), *flags)
    with exclusive(home, state.name):
        for folder in ("lists/partial", "cache/archives/partial"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        # Trusted, because an older Debian lacks a newer suite's key and the recipe pins each file's sha256.
        write_text(state / "sources.list", f"deb-src [trusted=yes] {archive} {suite} {component}\n")
        process.capture([*apt, "update"], timeout=600)
    return apt
