"""Puts compilers into an installation, for the packages that compile when the job runs."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import site_packages
from mlkiln.base.files import link, remove, write_text
from mlkiln.catalog.compilers import load_compiler_data
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import TRIPLET
from mlkiln.install import compiler_hook
from mlkiln.install.python import unpack_conda
from mlkiln.lock.compilers import GCC_ROLE, NVCC_ROLE
from mlkiln.lock.environment import EnvironmentLock

log = logging.getLogger(__name__)

_CUDA_TARGET = "targets/x86_64-linux"
# The system's headers and libraries come last, for what the sysroot lacks, such as libaio.
_GCC = """\
#!/bin/sh
top=${{0%/*}}/..
site=$top/../{site}
libraries=$top/../python/lib
for folder in "$site"/nvidia/*/; do
  [ -d "$folder" ] || continue
  set -- "$@" "-idirafter${{folder}}include"
  libraries=$libraries:${{folder}}lib
done
export LD_RUN_PATH="${{LD_RUN_PATH:+$LD_RUN_PATH:}}$libraries"
exec "$top/gcc/bin/{program}" "-specs=$top/last/specs" "$@" "-L$top/link" \\
  "-idirafter$top/last" -idirafter/usr/include/x86_64-linux-gnu -idirafter/usr/include
"""
_SYSTEMS_LIBRARIES_LAST = "*link_libgcc:\n+ -L/usr/lib64 -L/usr/lib/x86_64-linux-gnu\n\n"
_LAST_HEADERS = {
    # libstdc++ would find a newer system's, whose variable the sysroot's libc lacks.
    "sys/single_threaded.h": "static const char __libc_single_threaded = 0;\n",
    # Python.h includes it up to 3.8, and conda-forge's sysroots have dropped it.
    "crypt.h": "#if __has_include_next(<crypt.h>)\n#include_next <crypt.h>\n#endif\n",
}


def install_compilers(root: Path, lock: EnvironmentLock, supplier: Supplier) -> None:
    """Call it when the wheels are installed, since NVIDIA's have the headers and libraries for nvcc."""
    if GCC_ROLE not in lock.packages:
        return
    log.info("Installing the compilers that jobs will call")
    top = root / "compilers"
    site = site_packages(root / "env", lock.python)
    _install_trimmed(lock.packages[GCC_ROLE], top / "gcc", root, supplier)
    _write_gcc(top, site.relative_to(root))
    for name in ("libcuda.so", "libcuda.so.1"):
        _link_relative(top / "link" / name, top / "gcc" / _CUDA_TARGET / "lib/stubs/libcuda.so")
    for library in site.glob("nvidia/*/lib/lib*.so.*"):
        _link_relative(top / "link" / re.sub(r"\.so.*", ".so", library.name), library)
    if NVCC_ROLE in lock.packages:
        _install_trimmed(lock.packages[NVCC_ROLE], top / "cuda", root, supplier)
        _lay_out_toolkit(top)

    modules: set[str] = set()  # of all rows, since the user may add such a package later
    for row in load_compiler_data().packages:
        modules.update(row.modules)
    write_text(site / "_mlkiln_compilers.py", Path(compiler_hook.__file__).read_text())
    write_text(
        site / "_mlkiln_compilers.pth", f"import _mlkiln_compilers; _mlkiln_compilers.start({sorted(modules)})\n"
    )


def _install_trimmed(packages: Sequence[Artifact], prefix: Path, root: Path, supplier: Supplier) -> None:
    prefix.parent.mkdir(exist_ok=True)
    unpack_conda(packages, prefix, supplier, load_compiler_data().unused)
    for pattern in load_compiler_data().unused:
        for path in list(prefix.glob(pattern)):
            remove(path)
    for library in prefix.glob("lib/lib*.so.*"):
        pythons = root / "python/lib" / library.name
        if not library.is_symlink() and pythons.is_file():
            _link_relative(library, pythons)


def _write_gcc(top: Path, site: Path) -> None:
    for compiler, alias in (("gcc", "cc"), ("g++", "c++")):
        write_text(top / "bin" / compiler, _GCC.format(site=site, program=f"{TRIPLET}-{compiler}"), executable=True)
        link(top / "bin" / alias, compiler)
    for tool in load_compiler_data().tools:
        _link_relative(top / "bin" / tool, top / "gcc/bin" / tool)
    write_text(top / "last/specs", _SYSTEMS_LIBRARIES_LAST)
    for name, text in _LAST_HEADERS.items():
        write_text(top / "last" / name, text)


def _lay_out_toolkit(top: Path) -> None:
    """Make `top` a CUDA_HOME. nvcc finds its own files from where it is started, so a link to it would not do."""
    write_text(top / "bin/nvcc", '#!/bin/sh\nexec "${0%/*}/../cuda/bin/nvcc" "$@"\n', executable=True)
    link(top / "bin/ptxas", "../cuda/bin/ptxas")
    link(top / "nvvm", "cuda/nvvm")
    link(top / "include", f"cuda/{_CUDA_TARGET}/include")
    link(top / "lib64", f"cuda/{_CUDA_TARGET}/lib")


def _link_relative(path: Path, target: Path) -> None:
    link(path, os.path.relpath(target, path.parent))
