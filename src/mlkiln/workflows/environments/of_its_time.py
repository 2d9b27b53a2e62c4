"""An old release often fails with today's releases of what it requires. Those are then taken as of its own time."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from importlib.metadata import Distribution
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.lock.environment import EnvironmentLock, Member
from mlkiln.recipe.project import applies, requirements

_GRACE = timedelta(days=30)  # for what was released together with it


def _record(name: str, version: str, home: Home) -> Path:
    return home.indexes / "answers" / f"of-its-time-{name}-{version}.json"


def dates_for(name: str, version: str, home: Home) -> dict[str, str]:
    """The last day for each package that it requires, if an install has shown the need."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(_record(name, version, home).read_bytes()))
    return {}


def remember(failing: Member, lock: EnvironmentLock, site: Path, home: Home) -> Path | None:
    """Returns the record, or None if there is nothing new to try. What another listed package needs stays as it is."""
    record = _record(failing.name, failing.version, home)
    if record.exists() or not failing.uploaded:
        return None
    day = str(date.fromisoformat(failing.uploaded[:10]) + _GRACE)
    others = [each.name for each in lock.members if each is not failing and (each.is_requested or each.name == "torch")]
    others.append("certifi")  # whom to trust is not of any time
    own = _closure([failing.name], site, lock.python) - _closure(others, site, lock.python) - {failing.name}
    if not any(each.uploaded > day for each in lock.members if each.name in own):
        return None
    write_text(record, json.dumps(dict.fromkeys(sorted(own), day)))
    return record


def _closure(names: Iterable[str], site: Path, python: str) -> set[str]:
    infos: dict[str, Path] = {canonicalize_name(info.name.partition("-")[0]): info for info in site.glob("*.dist-info")}
    found = list(names)
    for name in found:
        declared = requirements(Distribution.at(infos[name]).requires or ()) if name in infos else []
        found += {canonicalize_name(each.name) for each in declared if applies(each, python)} - set(found)
    return set(found)
