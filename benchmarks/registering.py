"""Whether groups change what PyTorch registers and exports.

libtorch_cpu is linked again, with a sample of the groups that register kernels replaced by their files compiled singly.
"""

import json
import logging
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.sample import ReadyTree, on_every_core, ready_tree, set_aside
from benchmarks.task import BenchOptions
from mlkiln.building.history import members_of
from mlkiln.options import BuildOptions

log = logging.getLogger("mlkiln.bench")

_LIBRARY = "lib/libtorch_cpu.so"
_REGISTERS = "5torch7Library5_impl"  # torch::Library::_impl
_LIST = """
import collections, ctypes, json, sys
sys.path.insert(0, sys.argv[2])
ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
import torch

loaded = {line.split()[-1] for line in open("/proc/self/maps") if "libtorch_cpu" in line}
assert loaded == {sys.argv[1]}, loaded
overloads = collections.defaultdict(list)
for schema in torch._C._jit_get_all_schemas():
    overloads[schema.name].append(str(schema))
print(json.dumps({
    "Operators with the same kernels": list(map(torch._C._dispatch_dump, torch._C._dispatch_get_all_op_names())),
    "TorchScript names with the same overloads, in order": list(map(" ".join, overloads.values())),
}))
"""


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    with ready_tree(BuildOptions(lock=options.lock)) as tree:
        groups = [each for each in tree.commands if "/torch_cpu.dir/" in each and len(members_of(tree.build, each)) > 1]
        registering = sorted(each for each in groups if any(_REGISTERS in name for name in tree.symbols(each, "U")))
        if not registering:
            raise RuntimeError("No group registers a kernel, so there is nothing to compare.")
        sample = random.Random(0).sample(registering, min(options.sample, len(registering)))
        files = [member for group in sample for member in members_of(tree.build, group)]
        log.info("%d of the %d groups that register kernels, with %d files", len(sample), len(registering), len(files))
        libraries = tree.build / _LIBRARY, _linked_with_single_files(tree, files, scratch)
        grouped, plain = (_contents(tree, each) for each in libraries)
    for kind in plain:
        for entry in sorted(grouped[kind] ^ plain[kind]):
            log.info("Only %s: %s", "singly" if entry in plain[kind] else "in groups", entry)
        yield Row(kind, len(grouped[kind] & plain[kind]), len(grouped[kind] | plain[kind]), "of them", "all")


def _linked_with_single_files(tree: ReadyTree, files: list[str], scratch: Path) -> Path:
    moved = {name: str(set_aside(name, scratch)) for name in (*files, _LIBRARY)}
    on_every_core(lambda name: tree.run(tree.commands[name].replace(name, moved[name])), files)
    edges = subprocess.check_output(["ninja", "-t", "compdb", "-x"], cwd=tree.build, env=tree.workspace.env)
    [link] = (edge["command"] for edge in json.loads(edges) if edge["output"] == _LIBRARY)
    (scratch / "link.sh").write_text(" ".join(moved.get(word, word) for word in link.split()))
    tree.run(f"sh {scratch / 'link.sh'}")
    return Path(moved[_LIBRARY])


def _contents(tree: ReadyTree, library: Path) -> dict[str, set[str]]:
    """Weak symbols are left out: which inline functions get one is the optimizer's choice."""
    # With the tree's own PyTorch: the wheel's has renamed the libraries that this one links.
    [site] = tree.build.glob("lib.*")
    folders = ("build/lib", "gcc/lib", "host/lib", "cuda/lib64", "cudnn/lib", "nccl/lib")
    env = {"LD_LIBRARY_PATH": ":".join(str(tree.workspace.tree / each) for each in folders)}
    python = tree.workspace.tree / "python/bin/python"
    listed = json.loads(subprocess.check_output([python, "-I", "-c", _LIST, library.resolve(), site], env=env))
    return {kind: set(each) for kind, each in listed.items()} | {"Global symbols": tree.symbols(library, "TDBR")}
