"""manifest.json: what an output folder holds, and how its build ended."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, StringConstraints, ValidationError

from mlkiln.base.artifact import Sha256
from mlkiln.base.errors import BadInput
from mlkiln.base.files import value_digest
from mlkiln.base.model import Model
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.recipe.model import Name
from mlkiln.verify.results import CheckResult

FORMAT = 1
MANIFEST = "manifest.json"
BUILD_LOG = "build.log"
UNVERIFIED = "unverified"  # the folder for a wheel that failed a check, where `pip install OUT/*.whl` misses it
PREVIOUS = "previous"  # the folder for the last good build, while the latest one has no good wheel
REQUIRED = "required"  # the output folder of the recipe that this one requires
KEPT = "kept"  # holds a folder for the last good build of each other configuration

Status = Literal["verified", "built", "unverified", "stopped", "failed", "interrupted"]

_CONFIGURATION = (
    "version",
    "features",
    "sms",
    "ptx",
    "cuda",
    "libraries",
    "gcc",
    "python",
    "glibc",
    "cpu",
    "env",
    "cmake",
)
# A file's name: not hidden, and with no slash.
_NAME = r"[^/.\x00][^/\x00]{0,254}"
# These name what the next build deletes, so they cannot lead out of the output folder.
Entry = Annotated[str, StringConstraints(pattern=f"^({UNVERIFIED}/)?{_NAME}$")]


class _Open(Model):
    model_config = ConfigDict(extra="ignore")  # a later release may add keys within one format


class WheelEntry(_Open):
    file: Entry  # relative to the output folder
    sha256: Sha256
    size: int


class Failure(_Open):
    message: str
    suggestions: tuple[str, ...] = ()


class Manifest(_Open):
    format: int = FORMAT  # the version of this file's format
    mlkiln: str  # the release that wrote it
    recipe: Name  # the name of the recipe that was built
    status: Status  # `built`: no check failed, but none of the wheel's own could run yet
    verified: bool  # whether the status is `verified`
    lock: Sha256  # the lock's digest
    tree: Annotated[str, StringConstraints(pattern=f"^{_NAME}$")]  # the build tree in MLKILN_HOME/builds
    stages: tuple[str, ...] = ()  # the finished stages
    wheel: WheelEntry | None = None  # `file`, relative to the output folder, `sha256` and `size`; or null
    folders: tuple[Entry, ...] = ()  # the folders beside the wheel, such as a prefix for C++
    checks: tuple[CheckResult, ...] = ()  # `name`, `status` and `message` of each check
    error: Failure | None = None  # `message` and `suggestions`; or null
    plan: dict[str, Any]  # the build's plan, as `plan --json` prints it

    @property
    def products(self) -> list[str]:
        """List the wheel and the folders, relative to the output folder."""
        if self.wheel is None:
            return list(self.folders)
        return [self.wheel.file, *self.folders]

    @property
    def is_good(self) -> bool:
        """Tell whether the build has a wheel that failed no check."""
        return self.status in ("verified", "built")

    @property
    def configuration(self) -> str:
        """Return a name that builds share if they differ only in their sources, patches or checks."""
        values = [self.plan.get(key) for key in _CONFIGURATION]
        for framework in extensible_frameworks():  # the release that it was built against
            if self.plan.get(framework.package):
                values.append(self.plan[framework.package])
        return f"{self.recipe}-{value_digest(values)[:8]}"

    def with_results(self, checks: tuple[CheckResult, ...], status: Status) -> "Manifest":
        """Return the manifest after these checks, with its products in or out of the folder for unverified ones."""
        update: dict[str, Any] = {
            "checks": checks,
            "status": status,
            "verified": status == "verified",
            "folders": tuple(_entry_for(status, folder) for folder in self.folders),
        }
        if self.wheel:
            update["wheel"] = self.wheel.model_copy(update={"file": _entry_for(status, self.wheel.file)})
        return self.model_copy(update=update)

    def text(self) -> str:
        return json.dumps(self.model_dump(), indent=2) + "\n"


def _entry_for(status: Status, entry: str) -> str:
    """Return where a product belongs in the output folder of a build with this status."""
    name = entry.removeprefix(f"{UNVERIFIED}/")
    if status == "unverified":
        return f"{UNVERIFIED}/{name}"
    return name


def required_wheel_paths(out: Path) -> list[Path]:
    """List the wheels that must be installed together with that of a finished build."""
    if not read_manifest(out).plan.get("require"):
        return []
    required = out / REQUIRED
    wheel = read_manifest(required).wheel
    paths = required_wheel_paths(required)
    if wheel:
        paths.append(required / wheel.file)
    return paths


def manifest_in(folder: Path) -> Manifest | None:
    try:
        return read_manifest(folder)
    except BadInput:
        return None


def read_manifest(out: Path) -> Manifest:
    """Return a build's manifest. Raise BadInput unless `out` is the output folder of a build."""
    path = out / MANIFEST
    again = "Run the build again: it writes a new one, and compiles nothing if its build tree is still there."
    try:
        content = b""
        is_special = path.exists() and not path.is_file()  # reading a pipe might never end
        if not is_special:
            content = path.read_bytes()
        values = json.loads(content)
        _refuse_later_format(values, path)
        return Manifest.model_validate(values)
    except (FileNotFoundError, NotADirectoryError):
        raise _not_an_output_folder(out) from None
    except ValidationError as failure:
        error = failure.errors()[0]
        place = ".".join(map(str, error["loc"])) or "its top level"
        raise BadInput(f"{path} is damaged at {place}: {error['msg']}.", again) from None
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is damaged: it is not JSON.", again) from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.", again) from None


def _refuse_later_format(values: object, path: Path) -> None:
    if not isinstance(values, dict):
        return
    found = values.get("format")
    if isinstance(found, int) and found > FORMAT:
        raise BadInput(f"{path} has format {found}, and this mlkiln reads format {FORMAT}.", "Upgrade mlkiln.")


def _not_an_output_folder(out: Path) -> BadInput:
    why = f"has no {MANIFEST}" if out.exists() else "does not exist"
    inner_manifests = sorted(out.glob(f"*/{MANIFEST}"))
    if inner_manifests:
        advice = f"Did you mean {inner_manifests[0].parent}?"
    else:
        advice = "Name the folder that `build` wrote, such as dist/RECIPE."
    return BadInput(f"{out} is not the output folder of a build: it {why}.", advice)
