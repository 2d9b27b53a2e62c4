"""Asks git for a commit, for its version, and for an archive of it that is the same wherever it is made.

CentOS 7 has git 1.8, so a later option is only ever tried.
"""

import os
import re
import stat
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, Unavailable, did_you_mean
from mlkiln.base.files import walk
from mlkiln.fetch.download import STALL_SECONDS
from mlkiln.fetch.route import server_of, without_login
from mlkiln.fetch.scm_version import scm_version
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
_SHORTEST_ABBREVIATION = 7  # that is taken for a ref's tip without a look at the history
# What only the history can resolve: 1a2b3c, v1.0-4-g1a2b3c, v1.0~2. git takes four digits or more.
_IN_THE_HISTORY = re.compile(r"(\w.*-g)?[0-9a-fA-F]{4,40}|\w.*[~^]\d*")


@dataclass(frozen=True)
class _Repository:
    folder: Path
    env: Mapping[str, str]

    def git(self, *args: str) -> process.Finished:
        return process.capture(["git", *args], cwd=self.folder, env=self.env)

    def answer(self, *args: str) -> str:
        """Return what git prints, or an empty string if it fails."""
        finished = self.git(*args)
        return "" if finished.status else finished.stdout.strip()

    def commit(self, revision: str) -> str:
        """Return all digits of the commit, or an empty string if the revision does not name exactly one."""
        return self.answer("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")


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
    """Return the commit that a branch, a tag, HEAD or an abbreviation names."""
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
    if _IN_THE_HISTORY.fullmatch(revision):
        with _history(url, site) as repository:
            commit = repository.commit(revision)
        if commit:
            return commit
    short_names = [ref.split("/", 2)[-1] for ref in commits]
    raise BadInput(
        f"{url} has no branch or tag {revision}, and no single commit of that name.",
        did_you_mean(revision, short_names),
        "To name a commit, give all 40 digits of it.",
    )


def describe(url: str, commit: str, site: Site) -> str:
    """Return the version that setuptools-scm gives a commit by default, or an empty string if it gives none."""
    with _history(url, site) as repository:
        if not repository.commit(commit):  # no branch has it, as with a pull request's
            _require(repository.git("fetch", "--quiet", "origin", commit), f"commit {commit} of {url}")
        return _version_of(commit, repository)


def describe_folder(folder: Path) -> str:
    """Return the version that setuptools-scm gives a folder's checkout by default, whether or not it is dirty.

    It is empty unless a checkout tracks the folder. Nothing here reads git's index, so no fsmonitor or filter runs.
    """
    env = {name: value for name, value in os.environ.items() if name not in _NAMES_ANOTHER_REPOSITORY}
    repository = _Repository(folder, env)
    if not repository.answer("ls-tree", "HEAD"):
        return ""
    return _version_of(repository.commit("HEAD"), repository)


def day_of_change(url: str, commit: str, patterns: Sequence[str], site: Site) -> str:
    """Return the day on which files that match were last changed, up to a commit, or an empty string."""
    with _history(url, site, without="blob:none") as repository:
        return _day_of_change(repository, commit, patterns)


def day_of_change_in(folder: Path, patterns: Sequence[str]) -> str:
    """The same for a checkout. Its settings may be a stranger's, so git may reach no remote, whose URL can be code."""
    env = {name: value for name, value in os.environ.items() if name not in _NAMES_ANOTHER_REPOSITORY}
    return _day_of_change(_Repository(folder, env | {"GIT_ALLOW_PROTOCOL": "none"}), "HEAD", patterns)


def _day_of_change(repository: _Repository, commit: str, patterns: Sequence[str]) -> str:
    seconds = repository.answer("rev-list", "--max-count=1", "--timestamp", commit, "--", *patterns).partition(" ")[0]
    if not seconds.isdecimal():
        return ""
    return str(datetime.fromtimestamp(int(seconds), UTC).date())


def _version_of(commit: str, repository: _Repository) -> str:
    description = repository.answer("describe", "--tags", "--long", "--match", "*[0-9]*", commit)
    if description:
        tag, distance, _ = description.rsplit("-", 2)
    else:
        tag = "0.0"
        distance = repository.answer("rev-list", "--count", commit)
    if not distance:
        return ""
    return scm_version(tag, int(distance), commit)


@contextmanager
def _history(url: str, site: Site, without: str = "tree:0") -> Iterator[_Repository]:
    """Yield a temporary clone that has the commits of all branches and tags, and no files checked out."""
    with tempfile.TemporaryDirectory() as folder, site.source_route.environment("GIT_SSL_CAINFO") as route:
        env = _environment(url, site) | route
        clone = ["git", "clone", "--quiet", "--no-checkout", "--template=", "--origin=origin"]
        places = ["--", _remote(url), folder]
        # The files of a long history may take gigabytes. An old git cannot leave them out.
        cloned = process.capture([*clone, f"--filter={without}", *places], env=env)
        if cloned.status and not _is_unreachable(cloned):
            cloned = process.capture([*clone, *places], env=env)
        _require(cloned, url)
        yield _Repository(Path(folder), env)


def _require(answer: process.Finished, subject: str) -> None:
    if answer.status:
        raise Unavailable(without_credentials(f"{subject}: {answer.output}"), _hint(answer))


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
    git = _Repository(checkout, env).git

    def require(answer: process.Finished) -> None:
        _require(answer, f"commit {commit} of {url}")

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
