"""Makes small indexes on loopback, and from a seed a list of requirements over them."""

import hashlib
import html
import json
import random
import sys
from dataclasses import dataclass
from urllib.parse import quote

from packaging.specifiers import SpecifierSet

from support.packages import sha256, tar, zipped

PYTHON = f"3.{sys.version_info.minor}"
_CP = f"cp3{sys.version_info.minor}"
PURE, COMPILED, SOURCE = "py3-none-any", f"{_CP}-{_CP}-manylinux2014_x86_64", "source"
PLACES = ("site", "first", "second", "page", "folder")  # three indexes, of which pip is set up with one; two for -f

# It needs no other package, so pip needs no network to learn a source's metadata.
_BACK_END = """\
import os, shutil

def prepare_metadata_for_build_wheel(folder, config_settings=None):
    os.mkdir(os.path.join(folder, "{stem}.dist-info"))
    shutil.copy("PKG-INFO", os.path.join(folder, "{stem}.dist-info", "METADATA"))
    return "{stem}.dist-info"
"""


@dataclass(frozen=True)
class File:
    name: str
    version: str
    place: str = "site"
    requires: tuple[str, ...] = ()
    for_extra: tuple[str, ...] = ()  # what its extra `more` adds
    tag: str = PURE
    build: str = ""
    requires_python: str = ""
    is_yanked: bool = False

    @property
    def stem(self):
        return f"{self.name.replace('-', '_')}-{self.version}"

    @property
    def file(self):
        if self.tag == SOURCE:
            return f"{self.stem}.tar.gz"
        return "-".join(filter(None, [self.stem, self.build, self.tag])) + ".whl"

    @property
    def metadata(self):
        lines = ["Metadata-Version: 2.2", f"Name: {self.name}", f"Version: {self.version}", "Provides-Extra: more"]
        lines += [f"Requires-Dist: {requirement}" for requirement in self.requires]
        lines += [f'Requires-Dist: {requirement}; extra == "more"' for requirement in self.for_extra]
        if self.requires_python:
            lines.append(f"Requires-Python: {self.requires_python}")
        return "\n".join(lines) + "\n"

    @property
    def source_tree(self):
        project = [
            '[build-system]\nrequires = []\nbuild-backend = "back_end"\nbackend-path = ["."]\n[project]',
            f'name = "{self.name}"\nversion = "{self.version}"',
            f"dependencies = {json.dumps(self.requires)}",
            f"optional-dependencies.more = {json.dumps(self.for_extra)}",
        ]
        if self.requires_python:
            project.append(f'requires-python = "{self.requires_python}"')
        back_end = _BACK_END.format(stem=self.stem)
        return {"pyproject.toml": "\n".join(project) + "\n", "back_end.py": back_end, "PKG-INFO": self.metadata}


class World:
    """Files in several places. Namesakes in two places have different bytes, so a sha256 tells where one is from."""

    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.states_hashes = True
        self.contents = {}
        self._pages = {}
        server.files.clear()
        server.add("/page/", b"")
        (folder / "folder").mkdir(parents=True)
        self.add(File("setuptools", "80.9.0"))

    def address(self, place):
        if place == "folder":
            return "./folder"
        return f"{self.server.url}/{place}/"

    def url_of(self, file):
        return f"{self.server.url}/files/{file.place}/{quote(file.file)}"

    def add(self, *files):
        for file in files:
            content = self.contents[file] = _content(file)
            if file.place in ("folder", "."):
                (self.folder / file.place / file.file).write_bytes(content)
                continue
            self.server.add(self.url_of(file).removeprefix(self.server.url), content)
            attributes = ' data-yanked=""' if file.is_yanked else ""
            if file.requires_python:
                attributes += f' data-requires-python="{html.escape(file.requires_python)}"'
            page = "/page/" if file.place == "page" else f"/{file.place}/{file.name}/"
            anchors = self._pages.setdefault(page, ["<!DOCTYPE html>"])
            fragment = f"#sha256={sha256(content)}" if self.states_hashes else ""
            anchors.append(f'<a href="{self.url_of(file)}{fragment}"{attributes}>{file.file}</a>')
            self.server.add(page, "\n".join(anchors).encode())

    def write(self, lines, name="requirements.txt"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines))
        return path


def _content(file):
    stem = file.stem
    module = {f"{file.name.replace('-', '_')}.py": f"place = {file.place!r}\nbuild = {file.build!r}\n"}
    if file.tag == SOURCE:
        return tar({f"{stem}/{name}": text.encode() for name, text in (file.source_tree | module).items()})
    info = {"METADATA": file.metadata, "WHEEL": f"Wheel-Version: 1.0\nTag: {file.tag}\n", "RECORD": ""}
    return zipped(module | {f"{stem}.dist-info/{name}": text for name, text in info.items()})


_NAMES = ("ash", "birch", "cedar", "dog-wood", "elm")  # each may require only later ones
_FINAL = ("1.0", "1.1", "1.1.post1", "2.0", "2.1", "3.0")
_UNUSUAL = ("2.0rc1", "3.1b1", "4.0.dev1", "2.1+local")
_TAGS = (
    COMPILED,
    "cp38-abi3-manylinux1_x86_64",
    "cp27-cp27mu-manylinux1_x86_64",
    "py3-none-win_amd64",
    "py2.py3-none-any",
)
_PYTHON_RANGES = (">=3.7", ">=3.7,<4", ">=3.99", f"<{PYTHON}", f"!={PYTHON}.*", f">={PYTHON}")
_MARKERS = (
    f'python_version >= "{PYTHON}"',
    f'python_version < "{PYTHON}"',
    'sys_platform == "linux"',
    'sys_platform == "win32"',
    'platform_machine == "x86_64" and os_name != "nt"',
    'platform_system == "Darwin" or implementation_name == "cpython"',
)


def generate(seed, world):
    """Fill the world, and return the path of a list."""
    return _Generator(seed, world).write_list()


class _Generator:
    def __init__(self, seed, world):
        self.random = random.Random(seed)
        self.world = world
        world.states_hashes = seed % 5 != 0
        self.places = ["site"]
        if self.chance(0.45):
            self.places += self.random.sample(PLACES[1:], self.random.randint(1, 3))
        self.has_sources = self.chance(0.2)
        self.versions = {}
        for name in _NAMES:
            self.versions[name] = self.random.sample(_FINAL, self.random.randint(2, 4))
            if self.chance(0.3):
                self.versions[name].append(self.random.choice(_UNUSUAL))
        for name in _NAMES:
            for version in self.versions[name]:
                self.add_release(name, version)

    def chance(self, probability):
        return self.random.random() < probability

    def requires_of(self, name):
        later = _NAMES[_NAMES.index(name) + 1 :]
        return {
            "requires": tuple(self.requirement(other) for other in later if self.chance(0.3)),
            "for_extra": tuple(other + self.specifier(other) for other in later if self.chance(0.25)),
        }

    def add_release(self, name, version):
        fields = self.requires_of(name)
        if self.chance(0.15):
            fields["requires_python"] = self.random.choice(_PYTHON_RANGES)
        is_yanked = self.chance(0.08)
        for place in [place for place in self.places if self.chance(0.65)] or ["site"]:
            if self.chance(0.04):  # as where somebody has patched it
                fields = fields | self.requires_of(name)
            tags = [PURE] if self.chance(0.9) else []
            if self.chance(0.2):
                tags.append(self.random.choice(_TAGS))
            if COMPILED in tags and PYTHON not in SpecifierSet(fields.get("requires_python", "")):
                tags.remove(COMPILED)  # nobody compiles for a Python that the release rules out
            if self.has_sources and self.chance(0.6):
                tags = [*tags, SOURCE] if self.chance(0.7) else [SOURCE]
            for tag in tags:
                self.world.add(File(name, version, place, tag=tag, is_yanked=is_yanked, **fields))
            if self.chance(0.03):
                self.world.add(File(name, version, place, build="1", is_yanked=self.chance(0.3), **fields))

    def specifier(self, name):
        if self.chance(0.45):
            return ""
        version = self.random.choice(self.versions[name])
        if self.chance(0.2):
            return f"=={version}"
        version = version.partition("+")[0]
        forms = [">={}", ">={}", "<={}", "<{}", ">{}", "!={}", "~={}", ">=1,<={}", f"=={version[0]}.*"]
        return self.random.choice(forms).format(version)

    def marker(self):
        return f" ; {self.random.choice(_MARKERS)}" if self.chance(0.12) else ""

    def extra(self):
        return "[more]" if self.chance(0.15) else ""

    def requirement(self, name):
        spelled = name.title().replace("-", "_") if self.chance(0.1) else name
        return spelled + self.extra() + self.specifier(name) + self.marker()

    def direct(self, name):
        """Return a line that gives the package by a URL, a path or a folder."""
        version = self.random.choice(self.versions[name])
        kind = self.random.choice(["url", "url", "wheel", "folder"])
        file = File(name, version, "elsewhere" if kind == "url" else ".", **self.requires_of(name))
        if kind == "folder":
            for path, text in file.source_tree.items():
                self.world.write([text.strip()], f"{name}/{path}")
            return f"./{name}{self.extra()}"
        self.world.add(file)
        if kind == "wheel":
            return f"./{file.file}{self.extra()}{self.marker()}"
        return self.random.choice(["", f"{name}{self.extra()} @ "]) + self.world.url_of(file) + self.marker()

    def hashed_line(self, name):
        version = self.random.choice(self.versions[name])
        contents = [
            content for file, content in self.world.contents.items() if (file.name, file.version) == (name, version)
        ]
        if self.chance(0.3):
            contents = contents and [self.random.choice(contents)]
        if self.chance(0.03):
            contents = [b"another file"]
        algorithm = "sha512" if self.chance(0.05) else "sha256"
        hashes = [f"--hash={algorithm}:{hashlib.new(algorithm, content).hexdigest()}" for content in contents]
        return " \\\n    ".join([f"{name}{'>=' if self.chance(0.03) else '=='}{version}", *hashes])

    def options(self):
        lines = []
        for place in self.places[1:]:
            names = ["-f", "--find-links"] if place in ("page", "folder") else ["-i", *["--extra-index-url"] * 2]
            lines.append(f"{self.random.choice(names)} {self.world.address(place)}")
        if {"page", "folder"} & set(self.places) and self.chance(0.2):
            lines.append("--no-index")
        if self.chance(0.08):
            lines.append("--pre")
        while self.has_sources and self.chance(0.45):
            option = self.random.choice(["--only-binary", "--no-binary"])
            value = self.random.choice([":all:", ":all:", ":none:", *_NAMES])
            lines.append("--prefer-binary" if self.chance(0.2) else f"{option} {value}")
        return lines

    def write_list(self):
        names = self.random.sample(_NAMES, self.random.randint(1, 3))
        if self.chance(0.12):
            lines = [self.hashed_line(name) for name in _NAMES[self.random.randint(2, 4) :]]
        else:
            lines = [self.direct(name) if self.chance(0.1) else self.requirement(name) for name in names]
            if self.chance(0.1):
                lines.append(self.requirement(names[0]))
        lines += self.options()
        if self.chance(0.25):
            limited = self.random.sample(_NAMES, 2)
            self.world.write([name + self.specifier(name) + self.marker() for name in limited], "limits.txt")
            lines.append("-c limits.txt")
        self.random.shuffle(lines)
        if self.chance(0.2):
            cut = self.random.randrange(len(lines))
            self.world.write(lines[cut : cut + 2], "included.txt")
            lines[cut : cut + 2] = ["-r included.txt"]
        return self.world.write(lines)
