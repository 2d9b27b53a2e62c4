"""Fills the marked blocks of docs/reference from the code. A test fails while they are out of date."""

import dataclasses
import inspect
import re
import typing
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from mlkiln import api
from mlkiln.base.paths import DATA
from mlkiln.base.settings import SiteSettings
from mlkiln.base.validation import fields_by_key
from mlkiln.cli.program import COMMANDS, flag_row
from mlkiln.explain.model import load_signatures
from mlkiln.frameworks.model import Framework
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.lock.model import Lock
from mlkiln.machine.profile import Profile
from mlkiln.options import (
    AuditOptions,
    BuildOptions,
    EnvironmentLockOptions,
    EnvironmentOptions,
    ExportOptions,
    InstallCommandOptions,
    Options,
    PlanOptions,
)
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan
from mlkiln.recipe.model import Check, Recipe, Settings, Source, Suite
from mlkiln.report.manifest import Manifest
from mlkiln.wheelhouse.listing import Listing

_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_STORED_OTHERWISE = {(Plan, "dependency")}  # the page describes its keys itself
_KINDS = {bool: "true or false", int: "number", float: "number", Path: "path"}


def pages() -> dict[Path, str]:
    own_keys = set(fields_by_key(Recipe)) - set(fields_by_key(Settings))
    blocks = {
        "commands": _commands(),
        "recipe": _keys(Recipe, own_keys, expand=("proof", "accepts", "prefers", "features", "patches", "estimate")),
        "build_settings": _keys(Settings, expand=("needs", "prepare", "groups", "confirm", "wheel", "prefix")),
        "source": _keys(Source),
        "check": _keys(Check),
        "suite": _keys(Suite),
        "profile": _keys(Profile),
        "lock": _keys(Lock, expand=("plan",)),
        "environment_lock": _keys(EnvironmentLock, expand=("members", "project", "asked", "frameworks", "runtimes")),
        "hint": _keys(Hint),
        "framework": _keys(
            Framework,
            expand=(
                "defects",
                "limits",
                "companions",
                "clients",
                "run_time",
                "gpu_extras",
                "wheels",
                "index",
                "variants",
                "extensions",
            ),
        ),
        "manifest": _keys(Manifest),
        "entry": _keys(Listing),
        "settings": _keys(SiteSettings),
        "causes": _causes(),
        "api": _api(),
    }
    return {
        path: _BLOCK.sub(lambda block: f"{block[1]}{blocks[block[2]]}{block[3]}", path.read_text())
        for path in sorted(DATA.glob("docs/reference/*.md"))
    }


def write_pages() -> Iterator[Path]:
    for path, text in pages().items():
        if text != path.read_text():
            path.write_text(text)
            yield path


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (heading, ["---"] * len(heading), *rows)
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _commands() -> str:
    """A group of flags that several commands have is written out at the first."""
    parts: list[str] = []
    shown: dict[tuple[tuple[str, str], ...], str] = {}
    for command in (each for group in COMMANDS.values() for each in group):
        bare = f" The value of `--{command.positional}` may stand alone." if command.positional else ""
        parts += [
            f"## {command.name}\n",
            f"{command.summary}{bare}\n",
            "```sh\n" + "\n".join(command.examples) + "\n```\n",
        ]
        for heading, flags in command.flags.items():
            rows = tuple(map(flag_row, flags))
            first = shown.setdefault(rows, command.name)
            if first == command.name:
                parts.append(_table((heading, "Meaning"), ((f"`{flag}`", text) for flag, text in rows)))
            else:
                parts.append(f"{heading}: as for [`{first}`](#{first}).\n")
    return "\n".join(parts)


def _keys(model: type[BaseModel], only: set[str] | None = None, expand: Sequence[str] = ()) -> str:
    def rows(kind: type[BaseModel], prefix: str) -> Iterator[tuple[str, str, str]]:
        for key, field in fields_by_key(kind).items():
            if field.exclude or (kind, key) in _STORED_OTHERWISE or (only and not prefix and key not in only):
                continue
            yield f"`{prefix}{key}`", _value(field), field.description or _comment(kind, key)
            if key in expand and not prefix:
                inner = next(each for each in _parts(field.annotation) if _is_model(each))
                between = {dict: ".NAME.", tuple: "[]."}.get(typing.get_origin(field.annotation), ".")  # type: ignore[arg-type]
                yield from rows(inner, key + between)

    return _table(("Key", "Value", "Meaning"), rows(model, ""))


def _parts(kind: Any) -> list[Any]:
    return [kind, *(part for inner in typing.get_args(kind) for part in _parts(inner))]


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _value(field: FieldInfo) -> str:
    kind: Any = field.annotation
    while typing.get_origin(kind) in (typing.Annotated, typing.Union, UnionType):
        kind = next(each for each in typing.get_args(kind) if each is not NoneType)
    origin = typing.get_origin(kind)
    if origin is typing.Literal:
        words = ", ".join(f"`{each}`" for each in typing.get_args(kind))
    else:
        words = "mapping" if origin is dict or _is_model(kind) else "list" if origin else _KINDS.get(kind, "text")
    has_default = isinstance(field.default, str | int | float) and field.default
    return f"{words}; default `{str(field.default).lower()}`" if has_default else words


def _comment(model: type[BaseModel], key: str) -> str:
    """The comment behind the field, in the class that declares it."""
    owner = next((kind for kind in model.__mro__ if key in inspect.get_annotations(kind)), model)
    found = re.search(rf"^    {key}: .*  # (.*)$", inspect.getsource(owner), re.MULTILINE)
    return f"{found[1][0].upper()}{found[1][1:].rstrip('.')}." if found else ""


def _causes() -> str:
    def plain(wording: str) -> str:
        first_choices = re.sub(r"\{([^{}|]*)\|[^{}]*\}", r"\1", wording)
        return re.sub(r"\{[^{}]*\}", "...", first_choices).replace("`", "'")

    rows = (
        (f"`{name}`", f"`{plain(cause.signatures[0].says[0])}`") for name, cause in load_signatures().causes.items()
    )
    return _table(("Cause", "One message that shows it"), rows)


def _names(options: type[Options], but: str = "") -> list[str]:
    return [flag.name for flag in dataclasses.fields(options) if flag.name != but]


def _api() -> str:
    parts = []
    functions: list[tuple[Any, list[str]]] = [
        (api.plan, _names(PlanOptions)),
        (api.build, _names(BuildOptions, but="until")),
        (api.audit, _names(AuditOptions)),
        (api.plan_environment, _names(EnvironmentOptions)),
        (api.lock_environment, _names(EnvironmentLockOptions)),
        (api.install_environment, _names(InstallCommandOptions, but="build")),
        (api.verify_environment, ["require_gpu"]),
        (api.export_environment, _names(ExportOptions)),
    ]
    for function, options in functions:
        first = next(iter(inspect.signature(function).parameters))
        result = typing.get_type_hints(function)["return"]
        names = [name for name in options if name != first]
        values = ", ".join(f"`{each.name}`" for each in dataclasses.fields(result))
        parts += [
            f"### `{function.__name__}({first}, **options)`\n",
            f"{inspect.getdoc(function)}\n",
            f"Options: {', '.join(f'`{name}`' for name in names)}.\n",
            f"Returns `{result.__name__}`: {values}.\n",
        ]
    return "\n".join(parts)
