"""A git commit with its submodules, as an archive that is the same wherever it is made."""

import os
import re
import stat
import tarfile
import tempfile
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, Unavailable, did_you_mean
from mlkiln.base.files import walk
from mlkiln.fetch.download import STALL_SECONDS
from mlkiln.fetch.route import server_of, without_login
from mlkiln.fetch.site import Site

# The user's own settings stay in force for reaching a server, but must not change the files.
_SAME_EVERYWHERE = {
    "core.autocrlf": "false",
    "core.eol": "lf",
    "core.symlinks": "true",
    "core.attributesFile": os.devnull,
    "core.hooksPath": os.devnull,
}
_NAMES_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def archive_commit(url: str, commit: str, destination: Path, site: Site) -> None:
    if not re.fullmatch("[0-9a-f]{40}", commit):
        raise BadInput(f"{commit!r} is not a git commit.", "Give all 40 digits of it.")
    with (
        tempfile.TemporaryDirectory(dir=destination.parent) as folder,
        site.source_route.environment("GIT_SSL_CAINFO") as route,
    ):
        checkout = Path(folder)
        _check_out(without_login(url) if _is_http(url) else url, commit, checkout, _environment(url, site) | route)
        with tarfile.open(destination, "w", format=tarfile.GNU_FORMAT) as archive:
            for path in walk(checkout, skip={".git"}):
                archive.add(path, f"source/{path.relative_to(checkout)}", filter=_anonymous)


def commit_of(url: str, revision: str, site: Site) -> str:
    """Of a branch, a tag or HEAD. As for pip, a branch comes before a tag of the same name."""
    if re.fullmatch("[0-9a-f]{40}", revision):
        return revision
    with site.source_route.environment("GIT_SSL_CAINFO") as route:
        remote = without_login(url) if _is_http(url) else url
        answer = process.capture(["git", "ls-remote", "--", remote], env=_environment(url, site) | route)
    if answer.status:
        hint = "A git source needs git on PATH." if answer.status == process.NOT_RUNNABLE else ""
        raise Unavailable(f"{url}: {answer.output}", hint)
    commits = {name: commit for commit, _, name in (line.partition("\t") for line in answer.stdout.splitlines())}
    names = (f"refs/heads/{revision}", f"refs/tags/{revision}^{{}}", f"refs/tags/{revision}", revision)
    abbreviated = (each for each in commits.values() if len(revision) >= 7 and each.startswith(revision))
    if commit := next((commits[name] for name in names if name in commits), None) or next(abbreviated, None):
        return commit
    known = (name.split("/", 2)[-1] for name in commits)
    raise BadInput(
        f"{url} has no branch or tag {revision}.", did_you_mean(revision, known), "A commit takes all its 40 digits."
    )


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & stat.S_IXUSR else 0o644
    return member


def _check_out(url: str, commit: str, checkout: Path, env: dict[str, str]) -> None:
    def git(*args: str) -> None:
        answer = process.capture(["git", *args], cwd=checkout, env=env)
        if answer.status:
            hint = "A git source needs git on PATH." if answer.status == process.NOT_RUNNABLE else ""
            raise Unavailable(without_credentials(f"commit {commit} of {url}: {answer.output}"), hint)

    git("init", "--quiet")
    git("remote", "add", "--", "origin", url)  # relative submodule URLs start from it
    try:
        git("fetch", "--quiet", "--depth=1", "origin", commit)
    except Unavailable as error:
        if "unable to access" in error.message:
            raise
        git("fetch", "--quiet", "--tags", "origin", "+refs/heads/*:refs/remotes/origin/*")  # for servers that refuse
    git("checkout", "--quiet", commit)
    git("submodule", "--quiet", "update", "--init", "--recursive")


def _environment(url: str, site: Site) -> dict[str, str]:
    """Settings go in a variable, because other users of a login node can read a command line."""
    config = [*_SAME_EVERYWHERE.items(), ("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", f"{STALL_SECONDS:.0f}")]
    config += [(f"url.{stand_in}.insteadOf", start) for start, stand_in in site.settings.rewrites.items()]
    if _is_http(url) and without_login(url) != url:
        config.append((f"url.{'/'.join(url.split('/')[:3])}/.insteadOf", f"{server_of(url)}/"))
    if site.settings.rewritten(url).startswith(("/", "file:")):
        config.append(("protocol.file.allow", "always"))  # only a local repository may have local submodules
    quoted = ("'" + f"{key}={value}".replace("'", "'\\''") + "'" for key, value in config)
    env = {name: value for name, value in os.environ.items() if name not in _NAMES_ANOTHER_REPOSITORY}
    return env | {
        "GIT_CONFIG_PARAMETERS": " ".join(quoted),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "LC_ALL": "C",
    }


def _is_http(url: str) -> bool:
    return url.startswith(("http://", "https://"))
