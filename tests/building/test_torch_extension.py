"""The torch-extension driver, with real setuptools, ninja and nvcc.

PyTorch is a stand-in: a BuildExtension of the same shape. test_real_pytorch.py uses the real one.
"""

import pytest
import yaml
from support.cli import FROM_CONDA, P100_ON_CENTOS7, Cli
from support.projects import compiles, tiny_project

pytestmark = pytest.mark.toolchain

CPP_EXTENSION = """\
import os, subprocess
from setuptools.command.build_ext import build_ext

RULES = '''
rule compile
  command = {CXX} -MMD -MF $out.d -fPIC -c -c $in -o $out
rule cuda_compile
  command = {CUDACXX} --generate-dependencies-with-compile --dependency-output $out.d -c -c $in -o $out $
    -ccbin {CC} -Xcompiler -fPIC -gencode=arch=compute_{sm},code=sm_{sm} -rdc=true
rule cuda_devlink
  command = {CUDACXX} $in -o $out -dlink -ccbin {CC} -Xcompiler -fPIC -arch=sm_{sm}
'''

def _run_ninja_build(build_directory, verbose, error_prefix):
    subprocess.run(["ninja", "-v"], cwd=build_directory, check=True)

class BuildExtension(build_ext):
    def build_extensions(self):
        self.compiler.src_extensions += [".cu"]
        self.compiler.compile = self.compile
        super().build_extensions()

    def compile(self, sources, output_dir, **_):
        objects = self.compiler._setup_compile(output_dir, None, None, sources, None, None)[1]
        text = RULES.format(sm=os.environ["TORCH_CUDA_ARCH_LIST"].replace(".", ""), **os.environ)
        for source, output in zip(sources, objects):
            text += f"build {output}: {'cuda_compile' if source.endswith('.cu') else 'compile'} {source}\\n"
        text += f"build {output_dir}/dlink.o: cuda_devlink {' '.join(objects)}\\n"
        with open(f"{output_dir}/build.ninja", "w") as file:
            file.write(text)
        _run_ninja_build(output_dir, True, error_prefix="")
        return [*objects, f"{output_dir}/dlink.o"]
"""

SETUP = """\
import os
from setuptools import Extension, setup
from torch.utils.cpp_extension import BuildExtension

sources = [os.path.abspath(name) for name in ("answer.cpp", "kernel.cu")]
links = {"libraries": ["cudart"], "library_dirs": [os.environ["CUDA_HOME"] + "/lib64"]}
setup(name="ops", version="1", ext_modules=[Extension("ops", sources, **links)], cmdclass={"build_ext": BuildExtension})
"""
LOADS = "import ctypes, importlib.util; assert ctypes.CDLL(importlib.util.find_spec('ops').origin).answer() == 42"


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    tiny_project(
        folder,
        name="torch",
        files={"one.cu": "__global__ void one() {}\n", "one.cpp": "", "cpp_extension.py": CPP_EXTENSION},
        cmake="enable_language(CUDA)\ntarget_sources(tiny PRIVATE one.cu)\n"
        "set_target_properties(tiny PROPERTIES CUDA_ARCHITECTURES 60-real)",
        features={"cuda": {"default": True}},
        needs={"pypi": {"cmake": ">=3.20,<4", "ninja": ">=1.11", "setuptools": "<80"}},
        wheel={"files": {"torch": "{{ paths.install }}/tiny", "torch/utils": "{{ paths.src }}"}},
    )
    (folder / "ops").mkdir()
    (folder / "ops/setup.py").write_text(SETUP)
    (folder / "ops/answer.cpp").write_text('extern "C" int answer() { return 42; }\n')
    (folder / "ops/kernel.cu").write_text("__global__ void kernel() {}\nvoid launch() { kernel<<<1, 1>>>(); }\n")
    values = {"extends": "pytorch-extension", "require": "torch", "sources": {"main": {"path": "ops"}}}
    values |= {"checks": {"loads": {"script": LOADS}}, "estimate": {"disk_gb": 1}}
    (folder / "ops.yaml").write_text(yaml.safe_dump(values))
    return folder / "ops.yaml"


def test_setup_py_builds_through_the_cache_to_the_same_wheel_in_any_tree(recipe, cache):
    kiln = Cli(recipe.parent, cache / "home")
    built = kiln.build("--recipe", recipe, "--rebuild")
    assert set(built.checks.values()) == {"passed"}
    assert sorted(name for name, _ in compiles(built.tree)) == ["answer.cpp.o", "kernel.cu.o"]

    elsewhere = recipe.with_name("elsewhere.yaml")
    elsewhere.write_text("extends: ops\n")
    again = kiln.build("--recipe", elsewhere, "--rebuild", "--until=package")
    assert [cache for _, cache in compiles(again.tree)] == ["hit", "hit"]
    first, second = (next(each.tree.glob("stage/ops.*.so")).read_bytes() for each in (built, again))
    assert first == second


def test_a_setup_py_that_drops_its_cuda_files_is_stopped_before_compiling(recipe, cache):
    quiet = recipe.with_name("quiet.yaml")
    setup = SETUP.replace(', "kernel.cu"', ",")
    quiet.write_text(yaml.safe_dump({"extends": "ops", "prepare": {"write": {"setup.py": setup}}}))
    answer = Cli(recipe.parent, cache / "home")("build", "--recipe", quiet, *P100_ON_CENTOS7, *FROM_CONDA)
    assert (answer.status, "it compiles no CUDA file" in answer.error) == (1, True)
