"""What a Python project's source says of itself. None of it is run."""

import configparser
import re
import tomllib
from collections.abc import Iterable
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
from mlkiln.project.setup_script import SetupScript

BUILD_SCRIPTS = ("pyproject.toml", "setup.py", "setup.cfg")
COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")
_LEGACY_BACKEND = "setuptools.build_meta:__legacy__"
_OTHER_COMPILED = (".pyx", ".rs", ".f", ".f90", ".go")
_LARGEST_READ = 2 << 20  # bytes
# The name in `os.getenv("NAME")`, `os.environ.get("NAME")` or `os.environ["NAME"]`.
_VARIABLE = r"""(?:getenv|environ\.get|environ)\s*[(\[]\s*["'](\w+)["']"""
# What follows that name where the variable is compared with a value that turns it on, as in `, "0") == "1"`.
_COMPARED_WITH = r"""[^=]*==\s*["'](1|true|on|yes)["']"""
# A name that mentions CUDA, a GPU or building, but does not look like that of a path, a version or a list.
_SWITCH_NAME = r"(?!.*(HOME|PATH|ROOT|DIR|ARCH|VERSION|FLAGS|VISIBLE)).*(CUDA|GPU|FORCE_BUILD)"
_CALLS_A_COMPILER = r"""["'](gcc|g\+\+|cc|c\+\+|nvcc|make)["' ]"""  # the first word of a command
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
    real_name: str = ""  # as its back end has shown

    @property
    def folder(self) -> Path:
        return self.top / self.subfolder

    @property
    def has_build_script(self) -> bool:
        return (self.folder / "pyproject.toml").is_file() or (self.folder / "setup.py").is_file()

    def text(self, name: str | Path) -> str:
        """Return a file's text, which is empty if the file is missing or very large."""
        path = self.folder / name
        if not path.is_file() or path.stat().st_size >= _LARGEST_READ:
            return ""
        return path.read_text(encoding="utf-8-sig", errors="replace")

    @cached_property
    def files(self) -> list[Path]:
        return list(source_files(self.folder))

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text("pyproject.toml"))
        except tomllib.TOMLDecodeError as error:
            raise BadInput(f"The project's pyproject.toml is not valid TOML: {error}.", "Correct it.") from None

    @property
    def backend(self) -> str:
        return str(self.pyproject.get("build-system", {}).get("build-backend", _LEGACY_BACKEND))

    @property
    def backend_path(self) -> list[str]:
        return list(self.pyproject.get("build-system", {}).get("backend-path", ()))

    @property
    def build_requires(self) -> list[Requirement]:
        declared = self.pyproject.get("build-system", {}).get("requires", ())
        return parse_requirements([*declared, *self._setup_script.arguments.get("setup_requires", ())])

    @property
    def name(self) -> str:
        declared = self.real_name or self._declared("name", header="Name", argument="name", section="metadata")
        words = re.findall(r"[A-Za-z0-9]+", declared or self.fallback_name)
        return canonicalize_name("-".join(words) or "package")

    @property
    def version(self) -> str:
        return self._declared("version", header="Version", argument="version", section="metadata")

    @property
    def requires_python(self) -> str:
        return self._declared(
            "requires-python", header="Requires-Python", argument="python_requires", section="options"
        )

    def _declared(self, key: str, *, header: str, argument: str, section: str) -> str:
        """Return a field from the first of pyproject.toml, PKG-INFO, setup.py, setup.cfg and Poetry that has it."""
        values = (
            self.pyproject.get("project", {}).get(key),
            self._pkg_info.get(header),
            self._setup_script.arguments.get(argument),
            self._setup_cfg.get(section, argument, fallback=None),
            self.pyproject.get("tool", {}).get("poetry", {}).get(key),
        )
        for value in values:
            # With a colon it only says where the value is, as `attr: demo.__version__` does.
            if isinstance(value, str) and ":" not in value:
                return value
        return ""

    @property
    def requires(self) -> list[Requirement]:
        """List what it requires to run, as far as can be told without running setup.py."""
        project = self.pyproject.get("project", {})
        recorded = self._recorded_requirements()
        if recorded and "dependencies" not in project:
            return parse_requirements(recorded)
        arguments = self._setup_script.arguments
        lines = project.get("dependencies") or arguments.get("install_requires")
        if not lines:
            lines = self._setup_cfg.get("options", "install_requires", fallback="").splitlines()
        requirements = parse_requirements(lines)
        extras = project.get("optional-dependencies") or arguments.get("extras_require") or {}
        for extra, extra_lines in extras.items():
            requirements += _requirements_of_extra(extra, extra_lines)
        return requirements

    @property
    def states_its_requirements(self) -> bool:
        """Tell whether `requires` is all that its wheel will require."""
        project = self.pyproject.get("project")
        if self._recorded_requirements() or (project and "dependencies" not in project.get("dynamic", ())):
            return True
        if project or "setuptools" not in self.backend:
            return False
        return "install_requires" in self._setup_script.arguments or "install_requires" not in self.text("setup.py")

    @property
    def has_version_from_git(self) -> bool:
        scripts = self.text("pyproject.toml") + self.text("setup.py")
        return bool(re.search("setuptools[-_]scm|hatch-vcs", scripts)) and not self.version

    @property
    def has_code_to_compile(self) -> bool:
        return any(path.suffix in COMPILED + _OTHER_COMPILED for path in self._shipped)

    def _recorded_requirements(self) -> list[str]:
        """List the requirements that an sdist recorded when its author ran setup.py."""
        recorded: list[str] | None = self._pkg_info.get_all("Requires-Dist")
        if recorded:
            return recorded
        if not self.text("PKG-INFO"):  # a checkout, whose record may be stale
            return []
        eggs = [self.folder / path.parent for path in self.files if path.match("*.egg-info/requires.txt")]
        if not eggs:
            return []
        topmost = min(eggs, key=lambda path: len(path.parts))
        return Distribution.at(topmost).requires or []

    @property
    def is_pure(self) -> bool:
        """Tell whether its wheel takes no compiler."""
        return not (self._may_run_a_compiler() and self.has_code_to_compile)

    def _may_run_a_compiler(self) -> bool:
        if re.search("scikit_build|mesonpy|maturin", self.backend) or self.backend_path:
            return True
        if re.search("Extension|ext_modules|cffi_modules|cythonize|cmake", self.text("setup.py"), re.IGNORECASE):
            return True
        if re.search(_CALLS_A_COMPILER, self.text("setup.py")):
            return True
        return "ext-modules" in self.text("pyproject.toml")

    @property
    def setup_imports(self) -> set[str]:
        return self._setup_script.imports

    def imports(self, module: str) -> bool:
        """Tell whether a package that it installs imports this module at the top of a file."""
        for path in self._shipped:
            is_in_package = path.suffix == ".py" and path.parent / "__init__.py" in self._file_set
            if is_in_package and re.search(rf"^(import|from) {module}\b", self.text(path), re.MULTILINE):
                return True
        return False

    @property
    def cuda_files(self) -> list[Path]:
        return [path for path in self.files if path.suffix == ".cu"]

    @cached_property
    def code(self) -> dict[Path, str]:
        """Return the text of its C, C++ and CUDA files, but for those of tests and examples."""
        return {path: self.text(path) for path in self._shipped if path.suffix in COMPILED}

    @cached_property
    def includes(self) -> set[str]:
        """Return the headers that its code includes."""
        pattern = re.compile(r'^\s*#\s*include\s*[<"]([^>"\n]+)', re.MULTILINE)
        headers: set[str] = set()
        for text in self.code.values():
            headers.update(pattern.findall(text))
        return headers

    @cached_property
    def cmake_text(self) -> str:
        """Return the text of its CMakeLists.txt files, at the top and one folder down.

        It is empty if they are only for building the project as a C++ library.
        """
        names_cmake = re.search("cmake|scikit.build|skbuild", self.backend + self.text("setup.py"), re.IGNORECASE)
        if not names_cmake and not self.backend_path:
            return ""
        texts = []
        for path in self.files:
            if path.name == "CMakeLists.txt" and len(path.parts) <= 2:
                texts.append(self.text(path))
        return "\n".join(texts)

    @cached_property
    def meson_options(self) -> dict[str, str]:
        """Return its Meson options, each with the value that turns it on."""
        text = self.text("meson.options") + self.text("meson_options.txt")
        options = {}
        for name, arguments in re.findall(r"option\(\s*'([\w-]+)'([^)]*)", text):
            options[name] = "enabled" if "'feature'" in arguments else "true"
        return options

    @cached_property
    def switches(self) -> list[Switch]:
        found = self._setup_variables()
        for name in re.findall(r"^\s*option\s*\(\s*(\w+)", self.cmake_text, re.MULTILINE | re.IGNORECASE):
            found.append(Switch(name, "ON", is_variable=False))
        for name, value in self.meson_options.items():
            found.append(Switch(name, value, is_variable=False))
        by_name = {}
        for switch in found:
            if re.match(_SWITCH_NAME, switch.name, re.IGNORECASE):
                by_name[switch.name] = switch
        return list(by_name.values())

    def _setup_variables(self) -> list[Switch]:
        """List the environment variables that setup.py reads."""
        variables = []
        for line in self.text("setup.py").splitlines():
            for match in re.finditer(_VARIABLE, line):
                compared = re.match(_COMPARED_WITH, line[match.end() :], re.IGNORECASE)
                value = compared[1] if compared else "1"
                variables.append(Switch(match[1], value, is_variable=True))
        return variables

    @cached_property
    def _shipped(self) -> list[Path]:
        """List its files, but for those in folders of tests, examples and the like."""
        return [path for path in self.files if _NOT_SHIPPED.isdisjoint(path.parts[:-1])]

    @cached_property
    def _file_set(self) -> set[Path]:
        return set(self.files)

    @cached_property
    def _pkg_info(self) -> Any:
        return HeaderParser().parsestr(self.text("PKG-INFO"))

    @cached_property
    def _setup_cfg(self) -> configparser.ConfigParser:
        parser = setup_cfg_parser()
        with suppress(configparser.Error):  # setuptools will say what is wrong with it
            parser.read_string(self.text("setup.cfg"))
        return parser

    @cached_property
    def _setup_script(self) -> SetupScript:
        return SetupScript(self.text("setup.py"))


def setup_cfg_parser() -> configparser.ConfigParser:
    return configparser.ConfigParser(interpolation=None, strict=False)


def _requirements_of_extra(extra: object, lines: Iterable[object]) -> list[Requirement]:
    """Parse an extra's requirements, and mark each as belonging to it."""
    # setuptools also takes keys that are not names, such as ":python_version < '3'".
    if not str(extra).replace("-", "_").isidentifier():
        return []
    requirements = parse_requirements(lines)
    for requirement in requirements:
        marker = f"extra == {extra!r}"
        if requirement.marker:
            marker = f"({requirement.marker}) and {marker}"
        requirement.marker = Marker(marker)
    return requirements
