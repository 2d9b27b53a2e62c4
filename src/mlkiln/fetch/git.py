"""Archives a git commit with its submodules, so that the archive is the same wherever it is made."""

import os
import re
import stat
import tarfile
import tempfile
from collections.abc import Mapping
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
_FULL_COMMIT = re.compile("[0-9a-f]{40}")
_SHORTEST_ABBREVIATION = 7


def archive_commit(url: str, commit: str, destination: Path, site: Site) -> None:
    if not _FULL_COMMIT.fullmatch(commit):
        raise BadInput(f"{commit!r} is not a git commit.", "Give all 40 digits of it.")
    with (
        tempfile.TemporaryDirectory(dir=destination.parent) as folder,
        site.source_route.environment("GIT_SSL_CAINFO") as route,
    ):
        checkout = Path(folder)
        _check_out(_remote(url), commit, checkout, _environment(url, site) | route)
        with tarfile.open(destination, "w", format=tarfile.GNU_FORMAT) as archive:
            for path in walk(checkout, skip={".git"}):
                archive.add(path, f"source/{path.relative_to(checkout)}", filter=_anonymous)


def commit_of(url: str, revision: str, site: Site) -> str:
    """Return the commit that a branch, a tag or HEAD names."""
    if _FULL_COMMIT.fullmatch(revision):
        return revision
    commits = _remote_refs(url, site)
    # As in pip, a branch comes before a tag of the same name. TAG^{} is the commit behind an annotated tag.
    for ref in (f"refs/heads/{revision}", f"refs/tags/{revision}^{{}}", f"refs/tags/{revision}", revision):
        if ref in commits:
            return commits[ref]
    if len(revision) >= _SHORTEST_ABBREVIATION:
        for commit in commits.values():
            if commit.startswith(revision):
                return commit
    short_names = [ref.split("/", 2)[-1] for ref in commits]
    raise BadInput(
        f"{url} has no branch or tag {revision}.",
        did_you_mean(revision, short_names),
        "To name a commit, give all 40 digits of it.",
    )


def _remote_refs(url: str, site: Site) -> dict[str, str]:
    """Return the commit of each of the repository's refs."""
    with site.source_route.environment("GIT_SSL_CAINFO") as route:
        answer = process.capture(["git", "ls-remote", "--", _remote(url)], env=_environment(url, site) | route)
    if answer.status:
        raise Unavailable(f"{url}: {answer.output}", _hint(answer))
    commits = {}
    for line in answer.stdout.splitlines():
        commit, _, ref = line.partition("\t")
        commits[ref] = commit
    return commits


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Clear what differs between machines: the owner, the time and the umask."""
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & stat.S_IXUSR else 0o644
    return member


def _check_out(url: str, commit: str, checkout: Path, env: Mapping[str, str]) -> None:
    def git(*args: str) -> process.Finished:
        return process.capture(["git", *args], cwd=checkout, env=env)

    def require(answer: process.Finished) -> None:
        if answer.status:
            raise Unavailable(without_credentials(f"commit {commit} of {url}: {answer.output}"), _hint(answer))

    require(git("init", "--quiet"))
    require(git("remote", "add", "--", "origin", url))  # relative submodule URLs start from it
    fetched = git("fetch", "--quiet", "--depth=1", "origin", commit)
    if fetched.status and not _is_unreachable(fetched):
        # Some servers refuse to send a single commit.
        fetched = git("fetch", "--quiet", "--tags", "origin", "+refs/heads/*:refs/remotes/origin/*")
    require(fetched)
    require(git("checkout", "--quiet", commit))
    require(git("submodule", "--quiet", "update", "--init", "--recursive"))


def _is_unreachable(answer: process.Finished) -> bool:
    """Tell whether git could not reach the server. Its exit status is the same for every fatal error."""
    return "unable to access" in answer.output


def _hint(answer: process.Finished) -> str:
    if answer.status == process.NOT_RUNNABLE:
        return "A git source needs git on PATH."
    return ""


def _environment(url: str, site: Site) -> dict[str, str]:
    """Return git's environment, with its settings.

    They go in a variable, because other users of a login node can read a command line.
    """
    parameters = [_quoted(f"{key}={value}") for key, value in _settings(url, site)]
    env = {name: value for name, value in os.environ.items() if name not in _NAMES_ANOTHER_REPOSITORY}
    return env | {
        "GIT_CONFIG_PARAMETERS": " ".join(parameters),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "LC_ALL": "C",
    }


def _settings(url: str, site: Site) -> list[tuple[str, str]]:
    """List git's settings as pairs, because a key may come more than once."""
    settings = list(_SAME_EVERYWHERE.items())
    settings.append(("http.lowSpeedLimit", "1"))
    settings.append(("http.lowSpeedTime", f"{STALL_SECONDS:.0f}"))
    for start, replacement in site.settings.rewrites.items():
        settings.append((f"url.{replacement}.insteadOf", start))
    if _remote(url) != url:
        server_with_login = "/".join(url.split("/")[:3])
        settings.append((f"url.{server_with_login}/.insteadOf", f"{server_of(url)}/"))
    if site.settings.rewritten(url).startswith(("/", "file:")):
        settings.append(("protocol.file.allow", "always"))  # only a local repository may have local submodules
    return settings


def _quoted(text: str) -> str:
    """Quote as a shell does. git wants the quotes even around plain text, where shlex.quote leaves them out."""
    return "'" + text.replace("'", "'\\''") + "'"


def _remote(url: str) -> str:
    """Return the URL for git's command line, which must not show an HTTP login."""
    if url.startswith(("http://", "https://")):
        return without_login(url)
    return url
