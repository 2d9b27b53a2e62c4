"""The commands for an installation that is lived in."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from mlkiln.base.errors import BadInput
from mlkiln.cli.command import Command
from mlkiln.cli.output import Output
from mlkiln.options import ExportOptions, KernelOptions, VersionsOptions

if TYPE_CHECKING:
    from mlkiln.install.versions import InstalledVersion

_MOST_CHANGES = 6


def export(options: ExportOptions) -> Output:
    """Write an installation as a pylock.toml or a requirements file, or pack it in one file.

    mlkiln export --prefix env --out pylock.toml
    mlkiln export --prefix env --out requirements.txt
    mlkiln export --prefix env --out env.sqsh
    """
    from mlkiln.workflows.export import export_installation

    exported = export_installation(options)
    lines = [f"Wrote {exported.out}."]
    if exported.not_held:
        lines = [f"Wrote {exported.out}, with {len(exported.packages)} of Python's packages. It does not hold:"]
        lines += [f"  {sentence}" for sentence in exported.not_held]
        lines.append("Its first line says how to install it.")
        lines.append("An image or an archive, such as --out env.sqsh, holds the whole installation.")
    return Output(asdict(exported) | {"out": str(exported.out)}, "\n".join(lines))


def versions(options: VersionsOptions) -> Output:
    """List the versions of an installation, go back to one, or remove those that no job uses.

    mlkiln versions --prefix env
    mlkiln versions --prefix env --use v8k2m1xq0
    mlkiln versions --prefix env --remove old
    """
    from mlkiln.install.contents import existing_prefix
    from mlkiln.install.versions import Removal, list_versions, remove_versions, use_version

    prefix = existing_prefix(options.prefix)
    if options.force and not options.remove:
        raise BadInput("--force is for --remove.", "Drop it.")
    lines = []
    if options.use is not None:
        use_version(prefix, options.use)
        lines.append(f"{options.use} is in use. Activate the environment again in shells that have it.")
    removal = Removal({}, {})
    if options.remove:
        removal = remove_versions(prefix, list(options.remove), force=options.force)
        lines += [f"{name} is kept: {why}" for name, why in removal.kept.items()]
        lines.append(
            f"Removed {', '.join(removal.freed) or 'nothing'}, and freed {_size(sum(removal.freed.values()))}."
        )
    if lines:
        lines.append("")
    listed = list_versions(prefix)
    lines.append(f"{'ID':<10} {'State':<10} {'Installed':<16}  Python  {'Frees':>9}  Against the current one")
    for version in listed:
        lines += _version_lines(version)
    data = {
        "prefix": str(prefix),
        "versions": list(map(_version_data, listed)),
        "removed": removal.freed,
        "kept": removal.kept,
    }
    return Output(data, "\n".join(lines))


def _version_data(version: "InstalledVersion") -> dict[str, Any]:
    changes = {name: {"here": here, "current": current} for name, (here, current) in version.changes.items()}
    return asdict(version) | {"date": version.date.isoformat(timespec="seconds"), "changes": changes}


def _version_lines(version: "InstalledVersion") -> list[str]:
    changes = []
    for name, (here, current) in version.changes.items():
        if here is None:
            changes.append(f"no {name}")
        elif current is None:
            changes.append(f"also {name} {here}")
        else:
            changes.append(f"{name} {here} for {current}")
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES:] = [f"{len(changes) - _MOST_CHANGES} more"]
    if not changes and version.state != "current":
        changes = ["the same releases"]
    row = f"{version.id:<10} {version.state:<10} {version.date:%Y-%m-%d %H:%M}  {version.python or '':<6}"
    lines = [f"{row}  {_size(version.frees):>9}  {', '.join(changes)}".rstrip()]
    if version.state != "current":
        lines += [f"{'':<10} module {name}" for name in version.modules]
    for use in version.uses[:_MOST_CHANGES]:
        lines.append(f"{'':<10} {'used' if use.is_certain else 'perhaps used'} by {use.who}")
    return lines


def _size(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def kernel(options: KernelOptions) -> Output:
    """Register an installation as a Jupyter kernel of yours, which always starts its current version.

    mlkiln kernel --prefix env --name thesis
    mlkiln kernel --prefix env --remove
    """
    from mlkiln.install.contents import existing_prefix
    from mlkiln.install.kernel import register_kernel, remove_kernels

    if options.remove and options.prefix:
        removed = [str(folder) for folder in remove_kernels(options.prefix, options.name)]
        return Output({"removed": removed}, f"Removed {', '.join(removed)}.")
    folder = register_kernel(existing_prefix(options.prefix), options.name)
    return Output({"name": folder.name, "folder": str(folder)}, f"Registered the kernel {folder.name} in {folder}.")


COMMANDS = [Command(versions), Command(kernel), Command(export)]
