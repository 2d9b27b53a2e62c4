"""Keeps the lock of the last install of a list, which `install --offline` uses in place of the index."""

from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import value_digest, write_text
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.base.variables import expand_variables
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.lock.environment import EnvironmentLock, replay_environment_lock
from mlkiln.machine.model import Target
from mlkiln.options import TargetOptions


def keep_for_offline_use(lock: EnvironmentLock, spec: EnvironmentSpec, home: Home) -> None:
    path = _path(spec, lock.target, home)
    write_text(path, lock.text_in(path.parent))


def kept_lock(spec: EnvironmentSpec, target: Target, home: Home) -> EnvironmentLock:
    path = _path(spec, target, home)
    if not path.exists():
        raise Unavailable(
            f"{spec.files[0]}, as it is now, has not been resolved in this MLKILN_HOME for this target. "
            "That cannot be done offline.",
            f"On a connected machine, run `{invocation('lock --requirements')}` and `{invocation('fetch')}`. "
            "Then give --lock here.",
        )
    return replay_environment_lock(path, TargetOptions())


def _path(spec: EnvironmentSpec, target: Target, home: Home) -> Path:
    contents = [file.read_bytes().hex() for file in spec.files]
    question = [str(spec.files[0].resolve()), *contents, repr(target)]
    for text in map(read_text, spec.files):
        if "${" in text:
            question.append(expand_variables(text))
    return home.answers / f"{value_digest(question)[:16]}.lock"
