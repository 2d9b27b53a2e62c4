"""The files of a repository, and which of them an import names."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from mlkiln.base.errors import BadInput
from mlkiln.base.source_folder import INSTALLATION_MARK

MOST_CODE_FILES = 20_000

_MOST_FILES_IN_A_FOLDER = 2_000  # more, and none of them code, make it a data set
_CODE = (".py", ".ipynb", ".pyx")
_NOT_THE_PROJECTS = {"__pycache__", "node_modules", "site-packages", "build", "wandb"}
_MARKS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta", INSTALLATION_MARK}

File = PurePosixPath  # from the repository's top


class ProjectTree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: list[File] = []
        self.code: list[File] = []
        for parent, folders, names in os.walk(folder):
            here = File(Path(parent).relative_to(folder))
            code = sorted(name for name in names if name.endswith(_CODE))
            is_data = len(folders) + len(names) > _MOST_FILES_IN_A_FOLDER and not code
            if here.parts and (is_data or _MARKS_OF_AN_ENVIRONMENT.intersection([*folders, *names])):
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_THE_PROJECTS)
            self.files += [here / name for name in sorted(names)]
            self.code += [here / name for name in code if Path(parent, name).is_file()]
            if len(self.code) > MOST_CODE_FILES:
                raise BadInput(
                    f"{folder} has over {MOST_CODE_FILES} Python files.", "Name the folder of a single project."
                )
        self._known = set(self.code)

    def files_of(self, module: str, importer: File, *, anywhere: bool) -> list[File] | None:
        """Return the files that importing a module runs, or None if it is not the project's own.

        Python looks beside the script. Projects also add their top, or with `anywhere` any folder, to `sys.path`.
        """
        parts = [part for part in module.split(".") if part]
        level = len(module) - len(module.lstrip("."))
        if level:
            parents = importer.parents
            return self._files_under(parents[min(level, len(parents)) - 1], parts)
        roots = [*importer.parents, File("src")]
        if not anywhere:  # a package's own folder is not on the path
            roots = [root for root in roots if not root.parts or root / "__init__.py" not in self._known]
        for root in (*roots, *(self._roots[parts[0]] if anywhere else ())):
            files = self._files_under(root, parts)
            if files:
                return files
        if anywhere and (self._roots[parts[0]] or parts[0] == self.folder.name):
            return self._files_under(File(), parts[1:])
        return None

    def _files_under(self, root: File, parts: list[str]) -> list[File]:
        files = []
        for part in parts:
            root /= part
            for file in (root / "__init__.py", root.with_name(f"{part}.py"), root.with_name(f"{part}.pyx")):
                if file in self._known:
                    files.append(file)
                    break
        return files

    @cached_property
    def _roots(self) -> dict[str, list[File]]:
        """The folders that hold a module or a package, by its name."""
        roots: dict[str, dict[File, None]] = defaultdict(dict)
        for file in self.code:
            if file.suffix != ".ipynb":
                roots[file.stem][file.parent] = None
                for package in file.parents[:-1]:
                    roots[package.name][package.parent] = None
        return defaultdict(list, {name: list(folders) for name, folders in roots.items()})
