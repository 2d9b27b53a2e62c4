"""Uses names as a project's code does. It runs in the environment's Python, which may be as old as 3.6."""

import importlib
import sys
import traceback
import types
import warnings


def use(module: str, attribute: str) -> None:
    found = importlib.import_module(module)
    path = module
    for part in filter(None, attribute.split(".")):
        if not isinstance(found, types.ModuleType):
            return
        try:
            found = getattr(found, part)
        except AttributeError:
            found = _submodule(path, part)
        path += "." + part


def _submodule(package: str, name: str) -> types.ModuleType:
    wanted = package + "." + name
    try:
        return importlib.import_module(wanted)
    except ImportError as error:
        if not (wanted + ".").startswith(f"{error.name}."):
            raise
    raise AttributeError(f"module '{package}' has no attribute '{name}'")


def use_all(groups: "list[list[tuple[str, str]]]", marker: str) -> None:
    """Print each different failure of the first group that has any, and exit with 1 then."""
    warnings.simplefilter("ignore")
    for group in groups:
        errors = set()
        for module, attribute in group:
            try:
                use(module, attribute)
            except Exception as error:
                if str(error) not in errors:
                    errors.add(str(error))
                    print(marker + (module + "." + attribute).rstrip("."), file=sys.stderr)
                    traceback.print_exc()
        if errors:
            sys.exit(1)
