import shlex
from dataclasses import dataclass
from pathlib import Path

from mlkiln.cli.command import command
from mlkiln.cli.output import Output
from mlkiln.errors import BadInput
from mlkiln.options import MirrorOptions, option


@dataclass(frozen=True, kw_only=True)
class _FromBuild(MirrorOptions):
    build: Path | None = option(None, "The output folder of a build.")


@dataclass(frozen=True, kw_only=True)
class InstallOptions(_FromBuild):
    prefix: Path | None = option(None, "A new folder, or an earlier installation to replace.")


@dataclass(frozen=True, kw_only=True)
class ShellOptions(_FromBuild):
    command: str | None = option(None, "Run this shell command instead of an interactive shell.")
    prefix: Path | None = option(None, "Use this installation's Python, so that pip installs extensions into it.")
    cuda_home: Path | None = option(None, "Where the build's local toolkit is, if it is not found by itself.")


@command
def install(options: InstallOptions) -> Output:
    """Make a ready environment from a build, with an activation script and modulefiles."""
    from mlkiln.deploy import install as installing
    from mlkiln.deploy.finished import FinishedBuild
    from mlkiln.fetch.supplier import Supplier
    from mlkiln.paths import Home

    build = FinishedBuild.read(options.build)
    if options.prefix is None:
        raise BadInput("No folder to install into was given.", "Pass --prefix DIR.")
    done = installing.install(build, options.prefix, Supplier(Home.from_environment(), options.mirror, options.offline))
    paths = {
        "prefix": done.prefix,
        "python": done.environment / "bin/python",
        "activate": done.activate,
        "modulefiles": done.modulefiles,
    }
    lines = [
        f"Installed in {done.prefix}. Use it with either of:",
        f"  . {shlex.quote(str(done.activate))}",
        f"  module use {shlex.quote(str(done.modulefiles))} && module load {done.module}",
    ]
    return Output({name: str(path) for name, path in paths.items()} | {"module": done.module}, "\n".join(lines))


@command
def shell(options: ShellOptions) -> Output:
    """Open the exact environment of a build, with its wheel installed."""
    from mlkiln.deploy.finished import FinishedBuild
    from mlkiln.deploy.shell import run_in_shell
    from mlkiln.fetch.supplier import Supplier
    from mlkiln.paths import Home

    status = run_in_shell(
        FinishedBuild.read(options.build),
        Supplier(Home.from_environment(), options.mirror, options.offline),
        command=options.command,
        installation=options.prefix,
        cuda_home=options.cuda_home,
    )
    return Output({"status": status}, "", int(status != 0))
