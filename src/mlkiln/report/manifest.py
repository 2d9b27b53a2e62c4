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
    format: int = FORMAT
    mlkiln: str  # the release that wrote it
    recipe: Name
    status: Status  # `built`: no check failed, but none of the wheel's own could run yet
    verified: bool  # whether the status is `verified`
    lock: Sha256  # the lock's digest
    tree: Annotated[str, StringConstraints(pattern=f"^{_NAME}$")]  # its name under MLKILN_HOME/builds
    stages: tuple[str, ...] = ()  # the finished stages
    wheel: WheelEntry | None = None  # `file`, relative to the output folder, `sha256` and `size`; or null
    folders: tuple[Entry, ...] = ()  # published beside the wheel
    checks: tuple[CheckResult, ...] = ()  # `name`, `status` and `message` of each
    error: Failure | None = None  # `message` and `suggestions`; or null
    plan: dict[str, Any]  # as `plan --json` prints it

    @property
    def products(self) -> list[str]:
        return [*([self.wheel.file] if self.wheel else []), *self.folders]

    @property
    def is_good(self) -> bool:
        """It has a wheel that failed no check."""
        return self.status in ("verified", "built")

    @property
    def configuration(self) -> str:
        """Builds that differ only in their sources, patches or checks have the same."""
        values = [self.plan.get(key) for key in _CONFIGURATION]
        for framework in extensible_frameworks():  # the release that it was built against
            if self.plan.get(framework.package):
                values.append(self.plan[framework.package])
        return f"{self.recipe}-{value_digest(values)[:8]}"

    def with_results(self, checks: tuple[CheckResult, ...], status: Status) -> "Manifest":
        def placed(name: str) -> str:
            return (f"{UNVERIFIED}/" if status == "unverified" else "") + name.removeprefix(f"{UNVERIFIED}/")

        wheel = self.wheel and self.wheel.model_copy(update={"file": placed(self.wheel.file)})
        results = {"checks": checks, "status": status, "verified": status == "verified"}
        return self.model_copy(update=results | {"wheel": wheel, "folders": tuple(map(placed, self.folders))})

    def text(self) -> str:
        return json.dumps(self.model_dump(), indent=2) + "\n"


def required_wheel_paths(out: Path) -> list[Path]:
    """What must be installed together with the wheel of a finished build."""
    if not read_manifest(out).plan.get("require"):
        return []
    wheel = read_manifest(out / REQUIRED).wheel
    return [*required_wheel_paths(out / REQUIRED), *([out / REQUIRED / wheel.file] if wheel else [])]


def manifest_in(folder: Path) -> Manifest | None:
    try:
        return read_manifest(folder)
    except BadInput:
        return None


def read_manifest(out: Path) -> Manifest:
    """Raises BadInput unless `out` is the output folder of a build."""
    path = out / MANIFEST
    again = "Run the build again: it writes a new one, and compiles nothing if its build tree is still there."
    try:
        values = json.loads(path.read_bytes() if path.is_file() or not path.exists() else b"")
        if isinstance(values, dict) and isinstance(values.get("format"), int) and values["format"] > FORMAT:
            raise BadInput(
                f"{path} has format {values['format']}, and this mlkiln reads format {FORMAT}.", "Upgrade mlkiln."
            )
        return Manifest.model_validate(values)
    except (FileNotFoundError, NotADirectoryError):
        inner = sorted(out.glob(f"*/{MANIFEST}"))
        why = f"has no {MANIFEST}" if out.exists() else "does not exist"
        raise BadInput(
            f"{out} is not the output folder of a build: it {why}.",
            f"Did you mean {inner[0].parent}?" if inner else "Name the folder that `build` wrote, such as dist/RECIPE.",
        ) from None
    except ValidationError as failure:
        error = failure.errors()[0]
        place = ".".join(map(str, error["loc"])) or "its top"
        raise BadInput(f"{path} is damaged at {place}: {error['msg']}.", again) from None
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is damaged: it is not JSON.", again) from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.", again) from None
