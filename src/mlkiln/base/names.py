"""A name that code takes from a module, and the Python files of a release, in which to look for it."""

from collections.abc import Callable, Iterable
from functools import cached_property

from mlkiln.base.model import Model


class UsedName(Model):
    module: str  # as it is imported, such as `torch._six`
    attribute: str = ""  # what is taken from that, such as `inf` or `random.rand`
    is_imported: bool = True  # else it is only an attribute, in code that may never run
    where: str = ""  # the file and the line of its first use

    @property
    def dotted(self) -> str:
        return f"{self.module}.{self.attribute}".rstrip(".")

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]

    def starts_with(self, name: str) -> bool:
        return f"{self.dotted}.".startswith(f"{name}.")


class ReleaseFiles:
    """The files that a release installs, by their paths under site-packages. Each is read only when it is asked for."""

    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.paths = frozenset(paths)
        self.read = read

    @cached_property
    def modules(self) -> frozenset[str]:
        """The dotted names of its modules, and of the packages that hold them."""
        modules = set()
        for path in self.paths:
            if path.endswith((".py", ".so", ".pyx")):
                *folders, file = path.split("/")
                parts = [*folders, file.partition(".")[0]]
                for length in range(1, len(parts) + 1):
                    modules.add(".".join(parts[:length]))
        return frozenset(modules)
