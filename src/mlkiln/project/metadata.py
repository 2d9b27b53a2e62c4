"""What a Python project's source says of itself. None of it is run."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.parser import HeaderParser
from functools import cached_property
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import parse_requirements
from mlkiln.base.source_folder import source_files

BUILD_SCRIPTS = ("pyproject.toml", "setup.py", "setup.cfg")
COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")
_LEGACY_BACKEND = "setuptools.build_meta:__legacy__"
_LARGEST_READ = 2 << 20
_VARIABLE = r"""(?:getenv|environ\.get|environ)\s*[(\[]\s*["'](\w+)["']"""
_NOT_SHIPPED = {"test", "tests", "testing", "examples", "example", "docs", "doc", "benchmark", "benchmarks", "scripts"}


@dataclass(frozen=True)
class Switch:
    """A setting with CUDA in its name, or one that chooses between building and downloading."""

    name: str
    value: str  # that turns it on
    is_variable: bool  # else it is an option of CMake or Meson


@dataclass(frozen=True)
class Project:
    top: Path
    subfolder: str = ""
    fallback_name: str = "package"

    @property
    def folder(self) -> Path:
        return self.top / self.subfolder

    @property
    def has_build_script(self) -> bool:
        return (self.folder / "pyproject.toml").is_file() or (self.folder / "setup.py").is_file()

    def text(self, name: str | Path) -> str:
        path = self.folder / name
        is_readable = path.is_file() and path.stat().st_size < _LARGEST_READ
        return path.read_text(encoding="utf-8-sig", errors="replace") if is_readable else ""

    @cached_property
    def files(self) -> list[Path]:
        return list(source_files(self.folder))

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text("pyproject.toml"))
        except tomllib.TOMLDecodeError as error:
            raise BadInput(f"The project's pyproject.toml is not TOML: {error}.", "Correct it.") from None

    @property
    def backend(self) -> str:
        return str(self.pyproject.get("build-system", {}).get("build-backend", _LEGACY_BACKEND))

    @property
    def backend_path(self) -> list[str]:
        return list(self.pyproject.get("build-system", {}).get("backend-path", ()))

    @property
    def build_requires(self) -> list[Requirement]:
        declared = self.pyproject.get("build-system", {}).get("requires", ())
        return parse_requirements([*declared, *self._setup_arguments.get("setup_requires", ())])

    @property
    def name(self) -> str:
        words = re.findall(r"[A-Za-z0-9]+", self._field("name", "Name", "metadata") or self.fallback_name)
        return canonicalize_name("-".join(words) or "package")

    @property
    def version(self) -> str:
        return self._field("version", "Version", "metadata")

    @property
    def requires_python(self) -> str:
        return self._field("requires-python", "Requires-Python", "options", "python_requires")

    @property
    def requires(self) -> list[Requirement]:
        """As far as can be told without running setup.py."""
        project, arguments = self.pyproject.get("project", {}), self._setup_arguments
        eggs = (self.folder / path.parent for path in self.files if path.match("*.egg-info/requires.txt"))
        egg = min(eggs, key=lambda path: len(path.parts), default=None)
        # An sdist's record is that of its author's setup.py. A checkout's may be stale.
        recorded = self._metadata.get_all("Requires-Dist") or (
            self.text("PKG-INFO") and egg and Distribution.at(egg).requires
        )
        if recorded and "dependencies" not in project:
            return parse_requirements(recorded)
        listed = project.get("dependencies") or arguments.get("install_requires")
        found = parse_requirements(
            listed or self._setup_cfg.get("options", "install_requires", fallback="").splitlines()
        )
        for extra, lines in (project.get("optional-dependencies") or arguments.get("extras_require") or {}).items():
            for each in parse_requirements(lines if str(extra).replace("-", "_").isidentifier() else ()):
                each.marker = Marker(
                    f"({each.marker}) and extra == {extra!r}" if each.marker else f"extra == {extra!r}"
                )
                found.append(each)
        return found

    @property
    def is_pure(self) -> bool:
        """Whether its wheel takes no compiler."""
        compiles = re.search(
            r"Extension|ext_modules|cffi_modules|cythonize|cmake", self.text("setup.py"), re.IGNORECASE
        )
        has_code = any(path.suffix in (*COMPILED, ".pyx", ".rs", ".f", ".f90", ".go") for path in self._shipped)
        is_for_compiling = re.search("scikit_build|mesonpy|maturin", self.backend) or self.backend_path
        return not (has_code and (compiles or is_for_compiling or "ext-modules" in self.text("pyproject.toml")))

    @cached_property
    def setup_imports(self) -> set[str]:
        names = [each.name for node in self._setup_nodes if isinstance(node, ast.Import) for each in node.names]
        names += [node.module or "" for node in self._setup_nodes if isinstance(node, ast.ImportFrom)]
        return {name.partition(".")[0] for name in names}

    def imports(self, module: str) -> bool:
        """Whether the code that it installs does, at the top of a file."""
        own = (path for path in self._shipped if path.suffix == ".py" and (path.parent / "__init__.py") in self._names)
        return any(re.search(rf"^(import|from) {module}\b", self.text(path), re.MULTILINE) for path in own)

    @property
    def cuda_files(self) -> list[Path]:
        return [path for path in self.files if path.suffix == ".cu"]

    @cached_property
    def code(self) -> dict[Path, str]:
        return {path: self.text(path) for path in self._shipped if path.suffix in COMPILED}

    @cached_property
    def includes(self) -> set[str]:
        pattern = re.compile(r'^\s*#\s*include\s*[<"]([^>"\n]+)', re.MULTILINE)
        return {name for text in self.code.values() for name in pattern.findall(text)}

    @cached_property
    def cmake_text(self) -> str:
        """Empty if its CMake files are only for building it as a C++ library."""
        if (
            not re.search("cmake|scikit.build|skbuild", self.backend + self.text("setup.py"), re.I)
            and not self.backend_path
        ):
            return ""
        files = (path for path in self.files if path.name == "CMakeLists.txt" and len(path.parts) < 3)
        return "\n".join(map(self.text, files))

    @cached_property
    def meson_options(self) -> dict[str, str]:
        """The value that turns each on."""
        text = self.text("meson.options") + self.text("meson_options.txt")
        found = re.findall(r"option\(\s*'([\w-]+)'([^)]*)", text)
        return {name: "enabled" if "'feature'" in rest else "true" for name, rest in found}

    @cached_property
    def switches(self) -> list[Switch]:
        found = [*self._variables()]
        options = re.findall(r"^\s*option\s*\(\s*(\w+)", self.cmake_text, re.MULTILINE | re.IGNORECASE)
        found += [Switch(name, "ON", False) for name in options]
        found += [Switch(name, value, False) for name, value in self.meson_options.items()]
        wanted = re.compile(r"(?!.*(HOME|PATH|ROOT|DIR|ARCH|VERSION|FLAGS|VISIBLE)).*(CUDA|GPU|FORCE_BUILD)", re.I)
        return list({each.name: each for each in found if wanted.match(each.name)}.values())

    def _variables(self) -> Iterator[Switch]:
        for line in self.text("setup.py").splitlines():
            for match in re.finditer(_VARIABLE, line):
                compared = re.match(r"""[^=]*==\s*["'](1|true|on|yes)["']""", line[match.end() :], re.IGNORECASE)
                yield Switch(match[1], compared[1] if compared else "1", True)

    @cached_property
    def _shipped(self) -> list[Path]:
        return [path for path in self.files if _NOT_SHIPPED.isdisjoint(path.parts[:-1])]

    @cached_property
    def _names(self) -> set[Path]:
        return set(self.files)

    def _field(self, key: str, header: str, section: str, argument: str = "") -> str:
        values = (
            self.pyproject.get("project", {}).get(key),
            self._metadata.get(header),
            self._setup_arguments.get(argument or key),
            self._setup_cfg.get(section, argument or key, fallback=None),
        )
        return next((value for value in values if isinstance(value, str) and ":" not in value), "")

    @cached_property
    def _metadata(self) -> Any:
        return HeaderParser().parsestr(self.text("PKG-INFO"))

    @cached_property
    def _setup_cfg(self) -> configparser.ConfigParser:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):  # setuptools will say what is wrong with it
            parser.read_string(self.text("setup.cfg"))
        return parser

    @cached_property
    def _setup_nodes(self) -> list[ast.AST]:
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(self.text("setup.py"))))
        return []

    @cached_property
    def _setup_arguments(self) -> dict[str, Any]:
        """Those of `setup(...)` that are literals, or names of literals."""
        values: dict[str, Any] = {}
        nodes = self._setup_nodes
        named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        calls = (node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"))
        for keyword in (keyword for call in calls for keyword in call.keywords):
            with suppress(ValueError, TypeError):
                value = ast.literal_eval(named.get(ast.unparse(keyword.value), keyword.value))
                is_lines = isinstance(value, str) and keyword.arg in ("install_requires", "setup_requires")
                values[keyword.arg or ""] = value.splitlines() if is_lines else value
        return values
