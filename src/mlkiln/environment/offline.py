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


def digest_of_inputs(spec: EnvironmentSpec, target: Target) -> str:
    """For a list alone this must stay as it is, since it names the locks that users' homes hold."""
    question = [str(spec.files[0].resolve())] if spec.project is None else _of_a_project(spec)
    question += [file.read_bytes().hex() for file in spec.files]
    question.append(repr(target))
    if spec.project is None:
        question += [expand_variables(read_text(file)) for file in spec.files if b"${" in file.read_bytes()]
    question += [*spec.added, *filter(None, [spec.as_of])]
    return value_digest(question)[:16]


def keep_for_offline_use(lock: EnvironmentLock, home: Home) -> None:
    write_text(_path(lock.inputs, home), lock.text_in(home.answers))


def kept_lock(spec: EnvironmentSpec, inputs: str, home: Home) -> EnvironmentLock:
    path = _path(inputs, home)
    if not path.exists():
        raise Unavailable(
            f"{spec.project.name if spec.project else spec.files[0]}, as it is now, has not been resolved in this "
            "MLKILN_HOME for this target. That cannot be done offline.",
            f"On a connected machine, run `{invocation('lock --requirements')}` and `{invocation('fetch')}`. "
            "Then give --lock here.",
        )
    return replay_environment_lock(path, TargetOptions())


def _of_a_project(spec: EnvironmentSpec) -> list[str]:
    project = spec.the_project
    lines = [str(line.requirement) for line in (*spec.requirements, *spec.constraints)]
    lines += [reference.location for reference in spec.references]
    names = sorted({name.dotted for name in (*project.code.names, *project.code.wanted)})
    return [project.url or str(project.folder), project.day, str(spec.python), *lines, *spec.programs, *names]


def _path(inputs: str, home: Home) -> Path:
    return home.answers / f"{inputs}.lock"
