"""PyTorch 1.13.1's real source configures for a Kepler card on CentOS 7, and a sample of its files compiles."""

import json
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.cli import Cli

from mlkiln.base.paths import Home
from mlkiln.binary.elf import read_binary
from mlkiln.building.environment import build_environment, launcher_environment
from mlkiln.building.tree import Tree
from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan

pytestmark = [pytest.mark.slow, pytest.mark.toolchain]

OPTIONS = {"recipe": "pytorch-1.13-debian", "cuda": "11.2", "cuda_provider": "apt", "arch": "3.5", "glibc": "2.17"}
SEED, SAMPLE_SIZE = 113, 6
HEADERS = ["ATEN_CPU_FILES_GEN_TARGET", "ATEN_CUDA_FILES_GEN_TARGET", "generate-torch-sources", "headers"]
# Their headers come from protoc, and building that takes longer than the whole sample.
NEEDS_PROTOC = re.compile(r"onnx|/serialization/export|/jit/python/|/autograd/functions/init|/csrc/Module")
# Where the recipe has put another version of a library in place of the bundled one.
SEAMS = {
    "flatbuffers": "torch/csrc/jit/mobile/flatbuffer_loader.cpp",
    "gloo": "torch/csrc/distributed/c10d/ProcessGroupGloo.cpp",
    "kineto": "torch/csrc/profiler/kineto_shim.cpp",
    "pocketfft": "aten/src/ATen/native/mkl/SpectralOps.cpp",
    "sleef": "aten/src/ATen/native/cpu/UnaryOpsKernel.cpp.AVX2.cpp",
}


class Configured:
    def __init__(self, root, home):
        tree = Tree(root, home)
        prefixes = {role: (tree / role).resolve() for role in ("gcc", "cuda")}
        plan = make_plan(PlanOptions(**OPTIONS))
        self.env = build_environment(tree, plan) | launcher_environment(tree, plan, prefixes, use_cache=False)
        self.src, self.build = tree.src, tree.src / "build"
        self.entries = json.loads((self.build / "compile_commands.json").read_bytes())

    def run(self, command):
        done = subprocess.run(command, shell=True, cwd=self.build, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"

    def sample(self, suffix):
        """Drawn from PyTorch's own files, by name, so that it is the same in every folder."""
        own = {os.path.relpath(entry["file"], self.src): entry for entry in self.entries}
        names = [name for name in sorted(own) if name.startswith(("aten/", "c10/", "torch/")) and name.endswith(suffix)]
        drawn = random.Random(SEED).sample([name for name in names if not NEEDS_PROTOC.search(name)], SAMPLE_SIZE)
        print(*drawn, sep="\n")
        return [own[name] for name in drawn]

    def kernels(self, path):
        """The machine code of each, by its name without the hash of its file."""
        listing = subprocess.check_output(["cuobjdump", "-sass", path], env=self.env, text=True)
        listing = re.sub(r"\d+_GLOBAL__N__\w+?_cpp1_ii_[0-9a-f]{8}", "", listing)
        return dict(each.split("\n", 1) for each in listing.split("Function : ")[1:])

    def compile_all(self, entries, folder, extra=""):
        def compile_one(entry):
            output = folder / f"{entries.index(entry)}-{Path(entry['file']).name}.o"
            self.run(re.sub(r" -o \S+", f" {extra} -o {output}", entry["command"]))
            return output

        with ThreadPoolExecutor(SAMPLE_SIZE) as pool:
            return list(pool.map(compile_one, entries))


@pytest.fixture(scope="module")
def configured(cache, tmp_path_factory):
    if not Path("/etc/debian_version").exists():
        pytest.skip("the source and nvcc come through Debian's apt")
    cli = Cli(cwd=tmp_path_factory.mktemp("pytorch"), home=cache / "home")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    configured = Configured(cli.build(*flags, "--until", "configure", target=()).tree, Home(cli.home))
    configured.run(f"ninja {' '.join(HEADERS)}")
    return configured


def test_cuda_files_compile_for_sm_35_alone(configured, tmp_path):
    objects = configured.compile_all(configured.sample(".cu"), tmp_path)
    for path in objects:
        code = read_binary(path).device_code
        assert {sm for each in code for sm in each.sms} == {"3.5"}, path
        assert not any(each.ptx for each in code), path


def test_a_rolled_loop_loads_and_stores_in_the_order_of_upstreams(configured, tmp_path):
    """Upstream's machine code finishes one element before it loads the next, so it gains no overlap from unrolling."""
    entries = [entry for entry in configured.entries if entry["file"].endswith("/cuda/BinaryMulKernel.cu")]
    rolled = configured.kernels(*configured.compile_all(entries, tmp_path))
    upstream = configured.kernels(*configured.compile_all(entries, tmp_path, "-UMLKILN_ROLLED_LOOPS"))
    assert len(rolled) == len(upstream)
    changed = [name for name in upstream if rolled[name] != upstream[name]]
    assert changed and all("18elementwise_kernel" in name for name in changed)
    for name in changed:
        ours, theirs = (re.findall(r" (LD|ST)G?\.E", code[name]) for code in (rolled, upstream))
        assert ours and theirs in (2 * ours, 4 * ours), name


def test_cxx_files_compile(configured, tmp_path):
    for path in configured.compile_all(configured.sample(".cpp"), tmp_path):
        assert path.read_bytes().startswith(b"\x7fELF")


def test_the_substituted_libraries_fit(configured, tmp_path):
    entries = [entry for entry in configured.entries if entry["file"].endswith(tuple(SEAMS.values()))]
    assert len(entries) == len(SEAMS)
    configured.compile_all(entries, tmp_path, "-fsyntax-only")


def test_only_the_kernels_that_the_named_cpu_can_run_are_compiled(configured, cache, tmp_path):
    def instruction_sets(entries):
        return set(re.findall(r"-DCPU_CAPABILITY=(\w+)", " ".join(entry["command"] for entry in entries)))

    assert instruction_sets(configured.entries) == {"DEFAULT", "AVX2"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    tree = Cli(tmp_path, cache / "home").build(*flags, "--cpu=ivybridge", "--until=configure", target=()).tree
    assert instruction_sets(json.loads((tree / "src/build/compile_commands.json").read_bytes())) == {"DEFAULT"}
