import logging
from dataclasses import dataclass
from pathlib import Path

from mlkiln.cli.command import command
from mlkiln.cli.output import Output
from mlkiln.errors import BadInput
from mlkiln.options import PlanOptions, SupplyOptions, option

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class LockOptions(PlanOptions, SupplyOptions):
    out: Path = option(Path("mlkiln.lock"), "The file to write. Default: mlkiln.lock.")


@dataclass(frozen=True, kw_only=True)
class FetchOptions:
    lock: Path | None = option(None, "A file written by `lock` or `build`.")
    mirror: Path | None = option(None, "The folder to fill.")
    accept_licenses: bool = option(False, "Accept NVIDIA's licence for its installers without a prompt.")


@command
def lock(options: LockOptions) -> Output:
    """Pin every input of a build by name and sha256."""
    from mlkiln.fetch.supplier import Supplier
    from mlkiln.files import write_text
    from mlkiln.lock.solve import make_lock
    from mlkiln.paths import Home
    from mlkiln.plan.planner import make_plan
    from mlkiln.plan.summary import plan_json, plan_text

    if options.out.is_dir():
        raise BadInput(f"--out {options.out} is a folder.", f"Name a file, such as {options.out / 'mlkiln.lock'}.")
    supplier = Supplier(Home.from_environment(), options.mirror, options.offline, options.refresh)
    locked = make_lock(make_plan(options), supplier, download=False)
    write_text(options.out, locked.text())
    data = {"lock": str(options.out), "digest": locked.digest, "plan": plan_json(locked.plan)}
    summary = plan_text(locked.plan, settings=False)
    return Output(
        data, f"{summary}\n\nPinned {len({each.sha256 for each in locked.all_artifacts})} inputs in {options.out}"
    )


@command
def fetch(options: FetchOptions) -> Output:
    """Download every input of a lock into a folder that can be carried to an offline machine."""
    from mlkiln.fetch.supplier import Supplier
    from mlkiln.lock.mirror import fill_mirror, left_behind
    from mlkiln.lock.replay import read_lock
    from mlkiln.paths import Home
    from mlkiln.toolchain import licenses

    if not (options.lock and options.mirror):
        raise BadInput("fetch needs both --lock FILE and --mirror DIR.", "`mlkiln lock` writes the lock.")
    locked = read_lock(options.lock)
    home = Home.from_environment()
    licenses.accept(locked.all_artifacts, home, by_flag=options.accept_licenses)
    files = fill_mirror(locked, options.mirror, Supplier(home))
    size = sum(path.stat().st_size for path in files)
    warnings = left_behind(locked)
    for warning in warnings:
        log.warning("%s", warning)
    data = {"mirror": str(options.mirror), "files": len(files), "bytes": size, "warnings": warnings}
    return Output(data, f"{options.mirror} holds the {len(files)} files of this lock, {size / 1e6:.0f} MB")
