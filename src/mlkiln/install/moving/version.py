"""Finds where a version of an installation names its own folder, and what belongs there at another path.

Only the files that can hold the path are read: those that conda's records name, the search paths of compiled files,
and the small texts of the environment that lie outside its packages.
"""

import contextlib
import glob
import json
import os
import re
import shlex

from mlkiln.install import glibc_hook
from mlkiln.install.moving.binaries import NoRoom, replace_in_strings, replaced, search_paths, set_interpreter
from mlkiln.install.moving.scripts import with_program_moved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SETTINGS = "env/pyvenv.cfg"
_NO_SYSTEMS_GLIBC = "999"  # is as new as 2.999
_LOCK = "environment.lock"
_OUTSIDE = re.compile(rb"(?<=[:-] )('?)((?:\./)?\.\./\.\./\.\.[^'\n]*)\1$", re.MULTILINE)  # a value in that YAML
_DRAFT = ".mlkiln-draft"
_LARGEST_TEXT = 10**6  # bytes; a larger file is no script and no setting
_CONDA_RECORDS = ("*/conda-meta/*.json", "*/*/conda-meta/*.json")
_LONGEST_CONDA_PREFIX = 255  # the length of its placeholders, at most
_LOCKED_AND_WRITTEN_IN_PLACE = ("glibc/wrapped", "env/.lock")
_IN_A_PACKAGE = re.compile(r"env/(lib/[^/]+/site-packages/[^/]+|include|src|share/jupyter/lab[^/]*)/")
# Without `home`, Python follows the link that it was started by.
_HOME = re.compile(rb"^(?:home|packed-home) = (.*)/python/bin$", re.MULTILINE)


class CannotMove(Exception):
    pass


def recorded_root(root: str) -> "str | None":
    """Return the folder that a version was made for."""
    try:
        match = _HOME.search(_read(f"{root}/{SETTINGS}"))
    except FileNotFoundError:
        return None
    return os.fsdecode(match[1]) if match else None


def is_packed(root: str) -> bool:
    return b"packed-home = " in _read(f"{root}/{SETTINGS}")


def starts_only_in_its_folder(root: str) -> bool:
    """Tell whether it is of mlkiln 0.2 and has a private glibc. Its only Python names the loader by its full path."""
    return os.path.isdir(f"{root}/glibc") and not os.path.isdir(f"{root}/{glibc_hook.PLAIN_PYTHON_FOLDER}")


def entries_in(root: str, inside: str = "") -> "Iterator[tuple[str, os.DirEntry[str]]]":
    """Yield all that is in a folder with its name from there, each folder before its contents."""
    for entry in sorted(os.scandir(f"{root}/{inside}"), key=lambda entry: entry.name):
        yield inside + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            yield from entries_in(root, f"{inside}{entry.name}/")


class Move:
    """The files in `root` were made for `old`. With `portable`, they are to work at any path, as far as they can."""

    def __init__(self, root: str, old: str, *, portable: bool = False) -> None:
        self.root = root
        self.portable = portable
        self._stuck: list[str] = []  # compiled files whose search path has no room for the new folder
        self._old = os.fsencode(old)
        self._new = os.fsencode(root)
        self._old_current = os.path.normpath(self._old + b"/../../current")
        self._new_current = os.path.normpath(self._new + b"/../../current")
        self._condas_texts: set[str] = set()
        self._condas_binaries: dict[str, int] = {}  # each with the longest root that it has room for
        self._read_condas_records()
        self._sources = self._local_sources()
        self._moved_along = []  # such as a project that is installed as editable, and has the installation in it
        for before, now in self._sources.values():
            is_project = os.path.exists(now + b"/pyproject.toml") or os.path.exists(now + b"/setup.py")
            if is_project and not os.path.exists(before):
                self._moved_along.append((before, now))
        self._private_python = None
        if os.path.isdir(f"{root}/glibc"):
            program = os.path.basename(os.path.realpath(f"{root}/python/bin/python"))
            self._private_python = f"python/bin/{program}"
            room = self._condas_binaries.setdefault(self._private_python, _LONGEST_CONDA_PREFIX)
            self._condas_binaries[f"{glibc_hook.PLAIN_PYTHON_FOLDER}/{program}"] = room

    def _matching(self, pattern: str) -> "list[str]":
        return [path[len(self.root) + 1 :] for path in glob.glob(f"{glob.escape(self.root)}/{pattern}")]

    def _read_condas_records(self) -> None:
        for pattern in _CONDA_RECORDS:
            for record in self._matching(pattern):
                prefix = record.rpartition("conda-meta/")[0]
                self._condas_texts.add(record)
                for file in json.loads(_read(f"{self.root}/{record}")).get("paths_data", {}).get("paths", ()):
                    placeholder = file.get("prefix_placeholder")
                    if placeholder and file.get("file_mode") == "binary":
                        self._condas_binaries[prefix + file["_path"]] = len(placeholder) - len(prefix)
                    elif placeholder or file["path_type"] == "unix_python_entry_point":
                        self._condas_texts.add(prefix + file["_path"])

    def carry_out(self) -> None:
        """Replace the files that must change. If it is cut short, doing it again finishes it."""
        for name, room in self._condas_binaries.items():
            if len(self._new) > max(room, len(self._old)) and os.path.exists(f"{self.root}/{name}"):
                raise CannotMove(f"{self.root} is too long a path for {name}, which has room for {room} bytes.")
        for name, entry in entries_in(self.root):
            if entry.name == _DRAFT:
                continue
            if entry.is_symlink():
                target = self.target_of(name)
                if target != os.readlink(entry.path):
                    with _replacing(entry.path) as draft:
                        os.symlink(target, draft)
            elif name != SETTINGS and entry.is_file():
                self._rewrite(name)
        self._rewrite(SETTINGS)  # last, since it says where the version is

    def _rewrite(self, name: str) -> None:
        content = self.content_of(name)
        if content is None:
            return
        if name.endswith(".py"):
            folder, module = os.path.split(glob.escape(name[: -len(".py")]))
            for bytecode in self._matching(f"{folder}/__pycache__/{module}.*.pyc"):
                os.unlink(f"{self.root}/{bytecode}")
        rewrite(f"{self.root}/{name}", content)

    def warnings(self) -> "list[str]":
        old = os.fsdecode(self._old)
        return [f"{name} still looks for libraries in {old}. Install its package again." for name in self._stuck]

    def target_of(self, link: str) -> str:
        """Return what a link is to lead to. One that stays inside the version becomes relative."""
        target = os.fsencode(os.readlink(f"{self.root}/{link}"))
        for old in (self._old, self._old_current):
            if (target + b"/").startswith(old + b"/"):
                target = os.path.relpath(self._new + target[len(old) :], self._folder_of(link))
        return os.fsdecode(target)

    def content_of(self, name: str) -> "bytes | bytearray | None":
        """Return what a file is to hold, or None if it may stay."""
        if name.endswith(".pyc"):  # Python corrects the source's path as it loads one
            return None
        path = f"{self.root}/{name}"
        if name in self._condas_binaries:
            return self._condas_binary(name)
        if name in _LOCKED_AND_WRITTEN_IN_PLACE:
            return b""  # so that two versions do not share it
        if name == _LOCK:
            return self._lock(_read(path))
        if name in self._condas_texts:
            return self._text(name, _read(path))
        if not name.startswith(("env/", "prefix/")):
            return None
        is_in_a_package = _IN_A_PACKAGE.match(name)
        if is_in_a_package and not self._may_name_the_root(name):
            return None
        with open(path, "rb") as file:
            start = file.read(4)
            if start == b"\x7fELF":
                return self._with_search_paths(name, search_paths(file))
            if os.fstat(file.fileno()).st_size > _LARGEST_TEXT:
                return None
            text = start + file.read()
        return None if b"\0" in text else self._text(name, text)

    def _may_name_the_root(self, name: str) -> bool:
        """Tell a package's libraries, its programs and the record of its origin from its other files."""
        file = name.rpartition("/")[2]
        if file.endswith((".py", ".pyi", ".h", ".hpp")):
            return False
        return ".so" in file or file == "direct_url.json" or os.access(f"{self.root}/{name}", os.X_OK)

    def _folder_of(self, name: str) -> bytes:
        return os.path.dirname(os.fsencode(f"{self.root}/{name}"))

    def _way_up(self, name: str) -> bytes:
        return os.path.relpath(self._new, self._folder_of(name))

    def _condas_binary(self, name: str) -> "bytearray | None":
        is_private_python = name == self._private_python
        if self._old == self._new and not is_private_python:
            return None
        with open(f"{self.root}/{name}", "rb") as file:
            content = bytearray(os.fstat(file.fileno()).st_size)
            file.readinto(content)
            if is_private_python:
                set_interpreter(content, file, b"")  # no zeros follow that path
            try:
                replace_in_strings(content, self._old, self._new)
            except NoRoom:
                raise CannotMove(f"{self.root} is too long a path for {name}.") from None
            if is_private_python:
                set_interpreter(content, file, self._loader())
        return content

    def _loader(self) -> bytes:
        folder = f"{self.root}/glibc"
        if self.portable:  # the hook opens that descriptor just before it starts this Python
            folder = f"/dev/fd/{glibc_hook.DATA_DESCRIPTOR}"
        return os.fsencode(f"{folder}/{glibc_hook.LOADER}")

    def _with_search_paths(self, name: str, paths: "dict[int, bytes]") -> "bytearray | None":
        content = None
        for place, path in paths.items():
            if self._old not in path:
                continue
            relative = path.replace(self._new, self._old).replace(self._old, b"$ORIGIN/" + self._way_up(name))
            absolute = replaced(path, self._old, self._new)
            fitting = relative if len(relative) <= len(path) else absolute
            if len(fitting) > len(path) or (self.portable and fitting == path):
                self._stuck.append(name)
                continue
            content = content or bytearray(_read(f"{self.root}/{name}"))
            content[place : place + len(path)] = fitting.ljust(len(path), b"\0")
        return content

    def _local_sources(self) -> "dict[bytes, tuple[bytes, bytes]]":
        """Return the lock's paths that lead out of the installation, each with where it led and where it now leads."""
        sources = {}
        for lock in self._matching(_LOCK):
            for _, path in _OUTSIDE.findall(_read(f"{self.root}/{lock}")):
                sources[path] = (os.path.normpath(self._old + b"/" + path), os.path.normpath(self._new + b"/" + path))
        return sources

    def _lock(self, original: bytes) -> "bytes | None":
        """Let the lock lead to the sources that have stayed where they were."""

        def moved(match: "re.Match[bytes]") -> bytes:
            before = self._sources[match[2]][0]
            path = os.path.relpath(before, self._new) if os.path.exists(before) else match[2]
            return match[1] + path + match[1]

        text = _OUTSIDE.sub(moved, original)
        return None if text == original else text

    def _text(self, name: str, original: bytes) -> "bytes | None":
        text = original
        if self._old in text or self._old_current in text:
            text = self._with_new_root(name, text)
        if name.startswith("env/lib/"):
            for before, now in self._moved_along:
                whole_path = rb"(?:(?<![^\s'\"])|(?<=file://))" + re.escape(before) + rb"(?![^\s'\"/])"
                text = now.join(re.split(whole_path, text))
        return None if text == original else text

    def _with_new_root(self, name: str, text: bytes) -> bytes:
        path = f"{self.root}/{name}"
        if os.path.exists(f"{path}.real") and glibc_hook.LOADER.encode() in text:  # a wrapper of mlkiln 0.2
            return glibc_hook.wrapper(path, f"{self.root}/glibc", _NO_SYSTEMS_GLIBC)
        if text.startswith(b"#!"):
            olds = [self._old, self._old_current]
            text = with_program_moved(text, olds, self._new, self._way_up(name), portable=self.portable)
        if name.startswith("env/bin/activate"):  # venv quotes the path only if it must
            quoted = os.fsencode(shlex.quote(f"{self.root}/env"))
            text = re.sub(rb"(?m)(?<=[= ])" + re.escape(self._old) + rb"/env$", lambda _: quoted, text)
        text = replaced(text, self._old, self._new)
        text = replaced(text, self._old_current + b"/", self._new_current + b"/")
        if name.endswith((".pth", ".egg-link")) and self.portable:
            text = re.sub(rb"(?m)^" + re.escape(self._new), self._way_up(name), text)
        if name == SETTINGS:
            text = _HOME.sub(rb"packed-home = \1/python/bin" if self.portable else rb"home = \1/python/bin", text)
        return text


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def rewrite(path: str, content: "bytes | bytearray") -> None:
    """Replace a file by one with its mode, group and time. A later time would count as an edit of the environment."""
    with _replacing(path) as draft:
        with open(draft, "wb") as file:
            file.write(content)
        before = os.stat(path)
        with contextlib.suppress(OSError):  # a group that the user is not in
            os.chown(draft, -1, before.st_gid)
        os.chmod(draft, before.st_mode)
        os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))


@contextlib.contextmanager
def _replacing(path: str) -> "Iterator[str]":
    """Yield a name to write to, and rename it to `path`. So nothing is ever written through a hard link."""
    draft = os.path.join(os.path.dirname(path), _DRAFT)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(draft)  # of a run that was killed
    yield draft
    os.replace(draft, path)
