"""Lists the checks of an environment's compilers. Each builds a Python extension as a job would, and loads it."""

from mlkiln.catalog.sm import compact
from mlkiln.lock.compilers import GCC_ROLE, NVCC_ROLE, compiling_members
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.verify.uses import Use

_BUILDING = r'''
import importlib.util, os, shutil, subprocess, sys, sysconfig, tempfile

importlib.util.find_spec(MODULE)  # as far as an import goes before the module's own code runs
EXTENSION = """
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "NAME"};
PyMODINIT_FUNC PyInit_NAME(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "answer", answer());
    return module;
}
"""

def own(program):
    """The system's may work here, and be too old or absent on the node that runs the job."""
    path = shutil.which(program)
    installation = os.path.dirname(os.path.realpath(sys.prefix))
    if path is None or not os.path.realpath(path).startswith(installation + "/"):
        sys.exit(f"error: for {program}, a job would find {path or 'nothing'}, and not the environment's own.")
    return path

def build(compiler, file, code, *flags):
    name = os.path.splitext(file)[0]
    source = os.path.join(tempfile.mkdtemp(), file)
    with open(source, "w") as text:
        text.write("#include <Python.h>\n" + code + EXTENSION.replace("NAME", name))
    headers = sysconfig.get_paths()["include"]
    subprocess.run([own(compiler), source, "-shared", "-I" + headers, "-o", source + ".so", *flags], check=True)
    return importlib.util.spec_from_file_location(name, source + ".so")

def answer(spec):
    return importlib.util.module_from_spec(spec).answer
'''

# GCC 4.8 refuses the declaration in the loop. The C++ needs a newer libstdc++ than CentOS 7's, and OpenMP.
_C_AND_CXX = r'''
C = "static int answer(void) { int sum = 0; for (int i = 1; i <= 10; i++) sum += i; return sum; }"
CXX = """
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
static int answer() {
    int sum = 0;
    #pragma omp parallel for reduction(+: sum) num_threads(2)
    for (int i = 1; i <= 10; i++) sum += i;
    std::ostringstream text;
    text << std::make_shared<std::optional<int>>(sum)->value();
    try { throw std::runtime_error(text.str()); }
    catch (const std::exception &error) { return std::stoi(error.what()); }
}
"""
cc = os.environ.get("CC", "gcc")
assert answer(build(cc, "in_c.c", C, "-fPIC")) == 55
assert answer(build(os.environ.get("CXX", "g++"), "in_cxx.cpp", CXX, "-fPIC", "-std=c++17", "-fopenmp")) == 55
build(cc, "with_the_driver.c", C, "-fPIC", "-lcuda")  # only a node with a GPU could load it
subprocess.run([own("ninja"), "--version"], check=True)
'''

_CUDA = r'''
CUDA = """
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>
__global__ void twice(float *values) { values[threadIdx.x] *= 2; }
static int answer() { int version = 0; cublasGetProperty(MAJOR_VERSION, &version); return version == CUBLAS_VER_MAJOR; }
"""
nvcc = os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/bin/nvcc"
flags = ["-ccbin", own(os.environ.get("CC", "gcc")), "-Xcompiler=-fPIC", f"-arch=sm_{SM}", "-lcublas"]
assert answer(build(nvcc, "in_cuda.cu", CUDA, *flags)) == 1
'''


def compiler_checks(lock: EnvironmentLock) -> list[Use]:
    compiling = compiling_members(lock)
    if GCC_ROLE not in lock.packages or not compiling:
        return []
    member, row = compiling[0]
    script = f"MODULE = {row.modules[0]!r}\n{_BUILDING}"
    checks = [Use("compiles-c-and-c++", member, script + _C_AND_CXX)]
    if NVCC_ROLE in lock.packages:
        checks.append(Use("compiles-cuda", member, f"SM = {compact(lock.target.sms[0])!r}\n{script}{_CUDA}"))
    return checks
