"""The choice of TensorFlow, JAX and the rest for a target. The index is a table, with the real ones' names and extras.

The expected releases are from TensorFlow's table of tested builds, NVIDIA's support matrices, and the real wheels.
"""

import pytest
from support.table_index import TableIndex

from mlkiln.base.errors import NoSolution
from mlkiln.environment.formats import read_list
from mlkiln.environment.gpu_use import as_the_wheels_show, framework_uses
from mlkiln.environment.members import Members
from mlkiln.environment.platform import resolve_list
from mlkiln.environment.request import Request
from mlkiln.environment.run_time import lists_warnings
from mlkiln.inspection.model import Facts
from mlkiln.lock.environment import FrameworkUse
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.needs import Kernels

K80 = ("3.7", "470.82.01")
M60 = ("5.2", "535.104.05")
P100 = ("6.0", "535.104.05")
P100_ON_470 = ("6.0", "470.82.01")
V100_ON_418 = ("7.0", "418.87.01")
V100_ON_410 = ("7.0", "410.104")
A100 = ("8.0", "535.104.05")
RTX_5090 = ("12.0", "570.124.06")
NO_GPU = (None, None)


def tags(*pythons):
    return [f"cp3{python}-cp3{python}{'m' * (python <= 7)}-manylinux2014_x86_64" for python in pythons]


@pytest.fixture
def index():
    index = TableIndex()
    every = tags(7, 8, 9, 10, 11)
    index.add("setuptools", "59.5.0")
    for version in ("1.18.5", "1.26.4", "2.2.6"):
        index.add("numpy", version, tags=every)
    for name, versions in (("protobuf", ["3.20.3", "4.24.4"]), ("h5py", ["2.10.0", "3.8.0"])):
        for version in versions:
            index.add(name, version)
    for version in ("8.9.7.29", "9.1.0.70", "9.3.0.75", "9.5.0.50", "9.10.2.21", "9.24.0.43", "9.26.0.33.dev63203437"):
        index.add("nvidia-cudnn-cu12", version)
    index.add("nvidia-cuda-runtime-cu12", "12.9.79")
    index.add("nvidia-cuda-runtime-cu13", "0.0.1")

    old = ("numpy", "protobuf", "h5py")
    for version, pythons in (("1.14.0", [7]), ("1.15.5", [7]), ("2.3.4", [7, 8]), ("2.11.0", [7, 8, 9, 10])):
        for name in ("tensorflow", "tensorflow-gpu"):
            index.add(name, version, *old, tags=tags(*pythons))
    index.add("tensorflow-gpu", "2.12.0", tags=(), source="pure")
    index.add("tensorflow", "2.12.0", tags=tags(9, 10, 11))
    index.add("tensorflow", "2.14.1", 'tensorrt==8.5.3.1; extra == "and-cuda"', tags=tags(9, 10, 11))
    for version in ("2.16.2", "2.17.1"):
        index.add("tensorflow", version, tags=tags(9, 10, 11))
    index.add("tensorflow", "2.20.0", 'nvidia-cudnn-cu12>=9.3; extra == "and-cuda"', tags=tags(9, 10, 11))
    index.add("tensorflow-cpu", "2.20.0", tags=tags(11))

    for version, cudnn in (("0.4.25", ">=8.9"), ("0.5.3", ">=9.1")):
        extra = [f'jax-cuda12-plugin=={version}; extra == "cuda12"', f'nvidia-cudnn-cu12{cudnn}; extra == "cuda12"']
        index.add("jax", version, f"jaxlib=={version}", *extra)
        for name in ("jaxlib", "jax-cuda12-plugin"):
            index.add(name, version, tags=tags(10, 11))
    index.add("jax-cuda11-plugin", "0.4.25", tags=tags(10, 11))

    for name in ("onnxruntime", "onnxruntime-gpu"):
        index.add(name, "1.14.1", "numpy", tags=tags(8, 9, 10))
        index.add(name, "1.16.3", "numpy", tags=tags(9, 10, 11))
    index.add("rembg", "2.0", "onnxruntime")
    index.add("cupy", "14.2.0", tags=(), source="compiled")
    index.add("cupy-cuda11x", "13.6.0", tags=tags(11))
    index.add("cupy-cuda12x", "14.2.0", tags=tags(11))
    index.add("needs-cupy", "1.0", "cupy")
    index.add("paddlepaddle-gpu", "2.4.2", tags=tags(9, 10))
    index.add("paddlepaddle-gpu", "2.6.2", tags=tags(9, 10, 11))
    index.add("mxnet", "1.9.1")
    index.add("dgl", "1.1.3", tags=every)
    index.add("packaging", "24.0")
    index.add("torch", "2.6.0", "nvidia-cudnn-cu12==9.1.0.70", tags=tags(10, 11))
    index.add("trees", "1.0", "nvidia-cuda-runtime-cu12")
    return index


class Planned:
    def __init__(self, solution):
        request = solution.request
        members = [Members(solution, None).describe(package, None) for package in solution.packages.values()]
        uses = framework_uses(members, request.target, request.glibc)
        self.python = solution.python
        self.versions = {member.name: member.version for member in members}
        self.uses = {use.name: use for use in uses}
        self.warnings = "\n".join(
            [*lists_warnings(request.spec, uses, request.target, solution.glibc), *solution.warnings]
        )


@pytest.fixture
def plan(index, write):
    def plan(lines, machine, name="requirements.txt", glibc="2.17"):
        sm, driver = machine
        target = Target(gpus=(Gpu(sm=sm),) if sm else (), driver=driver, glibc=glibc)
        spec = read_list(write(lines.replace("|", "\n"), name))
        request = Request(spec=spec, target=target, glibc=glibc, mirrors={"pytorch": "https://mirror.invalid/whl"})
        return Planned(resolve_list(request, index))

    return plan


@pytest.mark.parametrize(
    ("lines", "machine", "expected"),
    [
        ("tensorflow", K80, "tensorflow 2.14.1"),
        ("tensorflow[and-cuda]", K80, "tensorflow 2.14.1"),
        ("tensorflow", M60, "tensorflow 2.16.2"),
        ("tensorflow", P100, "tensorflow 2.20.0"),
        ("tensorflow", P100_ON_470, "tensorflow 2.14.1"),
        ("tensorflow", V100_ON_418, "tensorflow 2.3.4"),
        ("tensorflow", RTX_5090, "tensorflow 2.20.0"),
        ("tensorflow-gpu", P100, "tensorflow-gpu 2.11.0"),
        ("tensorflow-gpu", V100_ON_410, "tensorflow-gpu 1.15.5"),
        ("tensorflow-gpu==2.12.0", P100, "tensorflow 2.12.0"),
        ("jax[cuda12]", P100, "jax-cuda12-plugin 0.5.3"),
        ("jax[cuda12_pip]", P100, "jax-cuda12-plugin 0.5.3"),
        ("jax[cuda11_pip]==0.4.25", P100_ON_470, "jax-cuda11-plugin 0.4.25"),
        ("onnxruntime-gpu", K80, "onnxruntime-gpu 1.14.1"),
        ("onnxruntime-gpu", P100, "onnxruntime-gpu 1.16.3"),
        ("cupy>=5", P100, "cupy-cuda12x 14.2.0"),
        ("cupy", K80, "cupy-cuda11x 13.6.0"),
        ("needs-cupy", P100, "cupy-cuda12x 14.2.0"),
        ("paddlepaddle-gpu", P100, "paddlepaddle-gpu 2.4.2"),
        ("paddlepaddle-gpu", A100, "paddlepaddle-gpu 2.6.2"),
    ],
)
def test_the_newest_build_that_runs_is_taken(plan, lines, machine, expected):
    planned = plan(lines, machine)
    (use,) = planned.uses.values()
    assert (f"{use.member} {planned.versions[use.member]}", use.uses_gpu) == (expected, True)
    assert "cupy" not in planned.versions


@pytest.mark.parametrize(
    ("lines", "machine", "cause", "advice"),
    [
        ("jax[cuda12]", P100_ON_470, "needs driver 525", "jax-cuda11-plugin<=0.4.25"),
        ("jax[cuda12]", K80, "SM 3.7", "jax_cuda_releases.html"),
        ("tensorflow[and-cuda]==2.20.0", K80, "SM 3.7", "tensorflow<=2.14.1"),
        ("tensorflow-gpu==1.15.5", A100, "Only its PTX fits", "tensorflow<=2.20.0"),
        ("onnxruntime-gpu", V100_ON_410, "needs driver 450", "No build of ONNX Runtime"),
        ("cupy-cuda12x", P100_ON_470, "needs driver 525", "cupy-cuda11x"),
        ("nvidia-cuda-runtime-cu13", A100, "nvidia-cuda-runtime-cu13", "placeholder"),
    ],
)
def test_a_gpu_build_that_cannot_run_is_refused(plan, lines, machine, cause, advice):
    with pytest.raises(NoSolution, match=cause) as refusal:
        plan(lines, machine)
    assert advice in " ".join(refusal.value.suggestions)


@pytest.mark.parametrize(
    ("lines", "machine", "line"),
    [
        ("jax", P100, "`jax[cuda12]==0.5.3`"),
        ("mxnet", P100, "`mxnet-cu112==1.9.1`"),
        ("onnxruntime", P100, "`onnxruntime-gpu==1.16.3`"),
        ("tensorflow-cpu", P100, "`tensorflow==2.20.0`"),
        ("tensorflow==1.15.5", P100, "`tensorflow-gpu==1.15.5`"),
        ("tensorflow==2.20.0", K80, "`tensorflow<=2.14.1`"),
        ("dgl", P100, "data.dgl.ai"),
    ],
)
def test_a_build_that_leaves_the_gpu_idle_is_kept_with_the_line_that_would_use_it(plan, lines, machine, line):
    use = next(use for use in plan(lines, machine).uses.values() if lines.startswith(use.name))
    assert use.uses_gpu is False
    assert line in use.reason


def test_with_no_gpu_nothing_is_judged(plan):
    assert plan("tensorflow", NO_GPU).uses["tensorflow"].uses_gpu is None


@pytest.mark.parametrize(
    ("lines", "twin"),
    [
        ("onnxruntime|onnxruntime-gpu", "onnxruntime"),
        ("rembg|onnxruntime-gpu", "onnxruntime"),
        ("tensorflow==1.15.5|tensorflow-gpu==1.15.5", "tensorflow"),
        ("tensorflow-cpu|tensorflow", "tensorflow-cpu"),
    ],
)
def test_a_twin_that_would_overwrite_the_gpu_build_is_left_out(plan, lines, twin):
    planned = plan(lines, P100)
    assert twin not in planned.versions
    assert f"{twin} is left out" in planned.warnings
    assert [use.uses_gpu for use in planned.uses.values()] == [True]


@pytest.mark.parametrize(
    ("lines", "machine", "glibc", "cudnn"),
    [
        ("tensorflow[and-cuda]", P100, "2.28", "9.10.2.21"),
        ("tensorflow[and-cuda]", A100, "2.17", "9.3.0.75"),
        ("tensorflow[and-cuda]|--pre", A100, "2.28", "9.24.0.43"),
        ("jax[cuda12]==0.4.25", A100, "2.28", "8.9.7.29"),
    ],
)
def test_the_cudnn_fits_the_build_and_has_the_card(plan, lines, machine, glibc, cudnn):
    assert plan(lines, machine, glibc=glibc).versions["nvidia-cudnn-cu12"] == cudnn


def test_tensorflow_gives_way_to_the_cudnn_of_torch_or_says_which_to_import_first(plan):
    versions = plan("torch|tensorflow", P100).versions
    assert (versions["torch"], versions["tensorflow"]) == ("2.6.0", "2.17.1")
    assert "import tensorflow first" in plan("torch|tensorflow==2.20.0", P100).warnings


def test_a_runtime_that_the_driver_cannot_run_is_named_with_its_user(plan):
    assert "nvidia-cuda-runtime-cu12, which trees asks for" in plan("trees", P100_ON_470).warnings
    assert plan("trees", P100).warnings == ""


def test_an_old_tensorflow_gets_the_limits_that_it_omits_unless_a_pin_only_costs_a_feature(plan):
    versions = plan("tensorflow-gpu==1.15.5", K80).versions
    assert [versions[name] for name in ("protobuf", "numpy", "h5py")] == ["3.20.3", "1.18.5", "2.10.0"]
    pinned = plan("tensorflow-gpu==1.15.5|numpy==1.26.4", K80)
    assert pinned.versions["numpy"] == "1.26.4"
    assert "LSTM" in pinned.warnings


def test_a_conda_lists_cuda_chooses_the_release_and_is_not_said_to_be_left_out(plan):
    conda = "dependencies:|- cudatoolkit=10.1|- cudnn=7.6|- pip:|  - tensorflow-gpu"
    planned = plan(conda, P100, "environment.yml")
    assert (planned.versions["tensorflow-gpu"], planned.warnings) == ("2.3.4", "")
    assert "gets CUDA 11.2" in plan(f"{conda}==2.11.0", P100, "environment.yml").warnings


def test_a_release_for_older_pythons_is_refused_with_the_nearest_that_has_a_wheel(plan, index):
    index.add("tensorflow", "0.12.0", tags=["cp35-cp35m-manylinux1_x86_64"])
    with pytest.raises(NoSolution, match=r"no Python below 3\.6") as refusal:
        plan("tensorflow==0.12.0", P100)
    assert "tensorflow==1.14.0" in refusal.value.suggestions[0]


@pytest.mark.parametrize(
    ("lines", "python"),
    [("old==1", "3.6"), ("python==3.6\nold==2", "3.6"), ("old==2", "3.7"), ("torch==1.2.0", "3.7")],
)
def test_python_3_6_is_taken_only_where_no_other_will_do(plan, index, lines, python):
    index.add("old", "1", tags=tags(6))
    index.add("old", "2", tags=tags(6, 7))
    index.add("torch", "1.2.0", tags=tags(6, 7))
    assert plan(lines, P100).python == python


@pytest.mark.parametrize(("python", "version"), [("3.6", "0.8"), ("3.7", None)])
def test_a_backport_is_a_package_only_where_python_lacks_the_module(plan, index, python, version):
    index.add("dataclasses", "0.8")
    assert plan(f"python=={python}\ndataclasses==0.8\nsetuptools", P100).versions.get("dataclasses") == version


def test_an_mxnet_of_2019_uses_the_gpu(plan, index):
    index.add("mxnet-cu100", "1.5.1.post0", tags=["py2.py3-none-manylinux1_x86_64"])
    (use,) = plan("mxnet-cu100==1.5.1.post0", P100).uses.values()
    assert (use.uses_gpu, use.cuda) == (True, "10.0")


@pytest.mark.parametrize(
    ("cuda", "kernels", "expected"),
    [("11.8", True, (True, "11.8", "8.6")), ("9.0", True, (False, None, None)), (None, False, (False, None, None))],
)
def test_a_build_that_the_tables_lack_is_judged_by_its_wheel(cuda, kernels, expected):
    open_question = FrameworkUse(name="jax", member="jaxlib", uses_gpu=None, reason="")
    facts = Facts(
        name="jaxlib",
        version="0.4.13+cuda11.cudnn86",
        framework="jax",
        cuda=cuda,
        uses_cuda=kernels,
        kernels=(Kernels("xla_extension.so", ("6.0",), ()),) * kernels,
    )
    (use,) = as_the_wheels_show([open_question], {"jaxlib": facts}, Target(gpus=(Gpu(sm="6.0"),)))
    assert (use.uses_gpu, use.cuda, use.cudnn) == expected


def test_a_conda_lists_cuda_does_not_hold_a_framework_to_releases_that_lack_its_python(plan):
    conda = "dependencies:|- python=3.11|- cudatoolkit=11.6|- pip:|  - onnxruntime-gpu"
    assert plan(conda, P100, "environment.yml").versions["onnxruntime-gpu"] == "1.16.3"
