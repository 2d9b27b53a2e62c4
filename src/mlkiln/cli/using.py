"""The commands for what builds leave behind."""

import json
import shlex
from dataclasses import fields
from typing import TYPE_CHECKING, Any, NamedTuple

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.paths import Home
from mlkiln.cli.command import Command
from mlkiln.cli.output import Output
from mlkiln.options import (
    CleanOptions,
    InstallCommandOptions,
    InstallOptions,
    RunOptions,
    SchemaOptions,
    ShellOptions,
    VerifyOptions,
    flag_of,
)

if TYPE_CHECKING:
    from mlkiln.install.prefix import Installation


def verify(options: VerifyOptions) -> Output:
    """Run the checks of a finished build or an environment on this machine. Needs no toolchain and no build tree.

    mlkiln verify --build dist/hello-cuda --require-gpu
    mlkiln verify --prefix env --require-gpu
    mlkiln verify --build dist/pytorch-2.6-debian --suite upstream
    """
    from mlkiln.cli.outcomes import result_output
    from mlkiln.workflows.verify import verify_build

    if options.suite:
        return _suite_output(options)
    if options.recipe or options.sample is not None:
        raise BadInput("--recipe and --sample are for a suite.", "Name one with --suite, or drop them.")
    if options.build:
        return result_output(verify_build(options))
    return _environment_checks_output(options)


def _environment_checks_output(options: VerifyOptions) -> Output:
    from mlkiln.cli.environments import check_lines
    from mlkiln.workflows.environment import verify_environment

    version, verified = verify_environment(options)
    checks = verified.results
    failed = [check.name for check in checks if check.status == "failed"]
    data: dict[str, Any] = {
        "out": str(version),
        "wheel": None,
        "verified": not failed,
        "checks": [check.model_dump() for check in checks],
    }
    if failed:
        data["error"] = {"message": f"These checks failed: {', '.join(failed)}.", "suggestions": []}
    return Output(data, "\n".join(check_lines(checks)), int(bool(failed)))


def _suite_output(options: VerifyOptions) -> Output:
    from mlkiln.workflows.suite import verify_with_suite

    result = verify_with_suite(options)
    data: dict[str, object] = {"counts": result.counts, "tests": result.outcomes, "known_failures": result.reasons}
    lines = [f"{result.outcomes[test]:<8} {test}" for test in result.unexpected]
    lines.append(", ".join(f"{count} {outcome}" for outcome, count in result.counts.items()))
    if result.unexpected:
        advice = f"Their output is in {options.build}/raw.log"
        lines.append(advice)
        data["error"] = {"message": f"{len(result.unexpected)} of the suite's tests failed.", "suggestions": [advice]}
    return Output(data, "\n".join(lines), int(bool(result.unexpected)))


def install(options: InstallCommandOptions) -> Output:
    """Make a ready environment from a repository, a list or a build, with an activation script and modulefiles.

    mlkiln install --project ./some-paper --prefix env --arch V100 --driver 535.104.05 --glibc 2.17
    mlkiln install --requirements requirements.txt --prefix env --arch P100 --driver 550.54.15 --glibc 2.17
    mlkiln install --prefix env --add 'einops>=0.7'
    mlkiln install --build dist/hello-cuda --prefix env
    """
    from mlkiln.cli.environments import check_lines, environment_output
    from mlkiln.fetch.supplier import supplier_for
    from mlkiln.install.build import install_build
    from mlkiln.report.finished import FinishedBuild
    from mlkiln.workflows.environment import install_list

    if options.build:
        _refuse_flags_for_lists(options)
    build = None
    if not (options.requirements or options.lock or options.add or options.project is not None):
        build = FinishedBuild.read(options.build)
    if options.prefix is None:
        raise BadInput("No folder to install into was given.", "Pass --prefix DIR.")
    if build:
        return _installation_output(install_build(build, options.prefix, supplier_for(options)))
    installed, warnings = install_list(options, options.prefix)
    packages = environment_output(installed.lock, warnings, warnings_shown=True)
    where = _installation_output(installed.installation)
    checks = {
        "checks": [check.model_dump() for check in installed.checks],
        "seconds_checking": installed.seconds_checking,
    }
    text = "\n".join([packages.text, "", *check_lines(installed.checks), "", where.text])
    return Output(packages.data | checks | where.data, text)


def _refuse_flags_for_lists(options: InstallCommandOptions) -> None:
    for_a_build = {flag.name for flag in fields(InstallOptions)}
    for flag in fields(options):
        if flag.name not in for_a_build and getattr(options, flag.name):
            raise BadInput(f"--build does not go with {flag_of(flag.name)}.", "A build is installed as it was made.")


def _installation_output(installation: "Installation") -> Output:
    paths = {
        "prefix": installation.prefix,
        "python": installation.environment / "bin/python",
        "activate": installation.activate,
        "modulefiles": installation.modulefiles,
    }
    if installation.cxx_prefix:
        paths["cxx_prefix"] = installation.cxx_prefix
    lines = [
        f"Installed in {installation.prefix}. Use it with either of:",
        f"  . {shlex.quote(str(installation.activate))}",
        f"  module use {shlex.quote(str(installation.modulefiles))} && module load {installation.module}",
    ]
    data = {name: str(path) for name, path in paths.items()}
    data["module"] = installation.module
    return Output(data, "\n".join(lines))


def shell(options: ShellOptions) -> Output:
    """Open the exact environment of a build, with its wheel installed.

    mlkiln shell --build dist/hello-cuda --command 'nvcc --version'
    """
    from mlkiln.workflows.shell import run_in_shell

    status = run_in_shell(options)
    return Output({"status": status}, "", int(status != 0))


def run(options: RunOptions) -> Output:
    """Run a command with an nvcc and a GCC for the target and an environment's framework, and pass on its exit status.

    mlkiln run -- pip install ./ops
    mlkiln run --against env --arch P100 -- python train.py
    """
    from mlkiln.workflows.run import run_with_toolchain

    return Output({}, "", run_with_toolchain(options))


class _Row(NamedTuple):
    """A line of the table that `clean` prints."""

    kind: str
    name: str  # empty for downloads and cache entries, which are too many to list
    state: str


def clean(options: CleanOptions) -> Output:
    """Show what takes room in MLKILN_HOME, and free what the flags name.

    mlkiln clean
    mlkiln clean --builds --ccache
    """
    from mlkiln.cache import cleaning

    home = Home.from_environment()
    kinds = [kind for kind in cleaning.KINDS if options.all or getattr(options, kind)]
    sizes: dict[_Row, int] = {}
    freed = 0
    for item in cleaning.clean(home, kinds):
        name = item.path.name if item.kind in ("builds", "prefixes") else ""
        row = _Row(item.kind, name, item.state)
        sizes[row] = sizes.get(row, 0) + item.size
        if item.state == "removed":
            freed += item.size
    lines = []
    items = []
    for row, size in sizes.items():
        lines.append(f"{_megabytes(size)}  {row.state:<8} {row.kind:<10} {row.name}".rstrip())
        items.append({"kind": row.kind, "name": row.name, "state": row.state, "bytes": size})
    lines.append(f"{_megabytes(sum(sizes.values()))}  in {home.root}")
    if kinds:
        lines.append(f"{_megabytes(freed)}  freed")
    else:
        lines.append("Free it with --builds, --prefixes, --downloads, --ccache or --all.")
    return Output({"home": str(home.root), "items": items, "freed": freed}, "\n".join(lines))


def _megabytes(size: int) -> str:
    return f"{size / 1e6:>9,.0f} MB"


def schema(options: SchemaOptions) -> Output:
    """Print the JSON Schema of recipes or of target profiles, for an editor.

    mlkiln schema --kind profile
    """
    from mlkiln.recipe.schema import profile_schema, recipe_schema

    kinds = {"recipe": recipe_schema, "profile": profile_schema}
    if options.kind.lower() not in kinds:
        valid = f"The kinds are: {', '.join(kinds)}."
        raise BadInput(f"There is no schema {options.kind!r}.", did_you_mean(options.kind, kinds), valid)
    data = kinds[options.kind.lower()]()
    return Output(data, json.dumps(data, indent=2))


COMMANDS = [Command(verify), Command(install), Command(shell), Command(run, positional="command")]
HOUSEKEEPING = [Command(clean), Command(schema)]
