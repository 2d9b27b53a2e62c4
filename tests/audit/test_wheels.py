import json
import random
import shlex
import zipfile

import pytest

from mlkiln.audit import AuditOptions, audit
from mlkiln.audit.summary import audit_text
from mlkiln.base.errors import BadInput

pytestmark = pytest.mark.toolchain

P100 = {"arch": ["P100"], "driver": "550.54.15", "glibc": "2.17"}


def audited(path, **target):
    return audit(AuditOptions(path=path, **P100 | target))


def causes(result):
    return {problem.cause: problem.fatal for problem in result.problems}


def test_our_own_wheel(hello, mlkiln):
    answer = mlkiln("audit", "--path", hello.out, "--arch", "V100", "--driver", "550.54.15", "--glibc", "2.17")
    data = answer.data
    assert (answer.status, data["runs"], data["problems"][0]["cause"]) == (1, False, "no-kernel-image")
    assert (data["sms"], data["ptx"], data["cuda"], data["cxx_abi"]) == (["6.0"], [], "12.4", "cxx11")
    assert (data["glibcxx"], data["target_supplies"]) == (None, [])
    assert mlkiln.ok("plan", *shlex.split(data["build"])[2:]).data["sms"] == ["7.0"]
    assert audited(hello.wheel).runs is True


@pytest.mark.parametrize(("name", "sms", "ptx"), [("pascal", "6.0", ""), ("maxwell", "5.0", "5.0"), ("ptx", "", "7.0")])
def test_the_toolkit_of_a_library_with_a_static_runtime(workshop, objects, name, sms, ptx):
    facts = audited(workshop.library(f"lib{name}.so", "", objects[name], cuda=True)).facts
    assert (facts.cuda, facts.sms, facts.ptx) == ("12.4", tuple(sms.split()), tuple(ptx.split()))


def test_kernels_of_other_peoples_libraries_do_not_count(workshop, objects, wheel):
    own = workshop.library("libmxnet.so", "", objects["pascal"], objects["maxwell"], cuda=True)
    theirs = workshop.library("libcublas-0a1b2c3d.so.12", "", objects["maxwell"], cuda=True)
    result = audited(wheel("mxnet", "1.5.0", {"mxnet/libmxnet.so": own, f"mxnet/{theirs.name}": theirs}), arch=["M40"])
    assert (result.facts.sms, result.facts.ptx, causes(result)) == (("6.0",), (), {"no-kernel-image": True})


def test_recorded_flags_speak_for_the_whole_wheel(workshop, objects, libtorch, wheel):
    linalg = workshop.library("libtorch_cuda_linalg.so", "", objects["ptx"], cuda=True)
    result = audited(wheel("torch", "2.5.1", {"torch/lib/a.so": linalg, "torch/lib/libtorch_cuda.so": libtorch}))
    assert (result.runs, result.problems, result.facts.libraries) == (True, (), {"nccl": "2.4.8"})


def test_the_libraries_outrank_the_tag(workshop, libtorch, wheel):
    members = {
        "torch/lib/libtorch_cuda.so": libtorch,
        "torch/lib/libuser.so": workshop.needing("libm.so.6", "GLIBC_2.27"),
    }
    result = audited(wheel("torch", "2.8.0", members, tag="cp311-cp311-manylinux1_x86_64"))
    assert (result.facts.glibc.version, result.facts.tagged_glibc) == ("2.27", "2.5")
    assert causes(result) == {"glibc-too-old": True}
    assert "pip install torch==2.6.0" in result.problems[0].fix


@pytest.mark.parametrize(("version", "glibcxx"), [("GLIBCXX_3.4.30", "3.4.30"), ("CXXABI_1.3.9", "3.4.21")])
def test_a_newer_libstdcxx(workshop, tmp_path, version, glibcxx):
    library = workshop.needing("libstdc++.so.6", version)
    (tmp_path / "node.yaml").write_text("glibc: '2.17'\nglibcxx: 3.4.19\n")
    result = audit(AuditOptions(path=library, target=tmp_path / "node.yaml"))
    assert (result.facts.glibcxx.version, result.problems[0].cause) == (glibcxx, "libstdcxx-too-old")
    assert audit(AuditOptions(path=library, glibc="2.17")).runs is None


@pytest.mark.parametrize("flags", [("-Wl,-z,execstack",), ("-nostdlib", "-Wl,--no-warn-execstack")])
def test_an_executable_stack_stops_only_a_new_glibc_and_the_fix_cures_it(workshop, tmp_path, flags):
    """The second library has no PT_GNU_STACK at all."""
    library = tmp_path / "lib bare.so"
    (tmp_path / "bare.S").write_text(".text\nbare: ret\n")
    workshop.run("g++", "-shared", tmp_path / "bare.S", "-o", library, *flags)
    assert audit(AuditOptions(path=library, glibc="2.40")).runs is True
    (tmp_path / "node.yaml").write_text("cpu: haswell\n")
    assert "glibc 2.41" in audit(AuditOptions(path=library, target=tmp_path / "node.yaml")).notes[0]
    result = audit(AuditOptions(path=library, glibc="2.41"))
    assert (result.runs, result.problems[0].cause) == (False, "executable-stack")
    workshop.run(*shlex.split(result.problems[0].fix.partition(": ")[2]))
    assert audit(AuditOptions(path=library, glibc="2.41")).runs is True


def test_a_program_may_have_an_executable_stack(workshop, plain, wheel, tmp_path):
    (tmp_path / "main.cpp").write_text("int main() {}")
    workshop.run("g++", "-fPIE", "-pie", tmp_path / "main.cpp", "-o", tmp_path / "tool", "-Wl,-z,execstack")
    members = {"x/libplain.so": plain, "x/tool.so": tmp_path / "tool"}
    assert audit(AuditOptions(path=wheel("x", "1", members), glibc="2.41")).runs is True


def test_who_supplies_a_library(workshop, wheel):
    members = {"x/libuser.so": workshop.needing("libcudart.so.12", "libcudart.so.12")}
    alone = audited(wheel("x", "1", members, requires=["nvidia-cuda-runtime-cu12; extra == 'gpu'"]))
    assert (alone.runs, alone.facts.cuda, alone.facts.target_supplies) == (None, "12", ("libcudart.so.12",))
    with_pip = audited(wheel("x", "1", members, requires=["nvidia-cuda-runtime-cu12==12.4.127"]))
    assert (with_pip.runs, with_pip.facts.pip_supplies) == (True, ("libcudart.so.12",))


def test_a_defect_is_no_failure_and_is_not_cured_by_a_wheel_that_has_it(libtorch, wheel, mlkiln):
    path = wheel("torch", "2.6.0", {"torch/lib/libtorch_cuda.so": libtorch})
    data = mlkiln.ok("audit", "--path", path, "--arch", "P100", "--driver", "550.54.15", "--glibc", "2.17").data
    assert (data["runs"], data["official"]) == (True, None)
    assert [problem["cause"] for problem in data["problems"]] == ["fp16-gemv-overflow"]
    assert "gemv-64-bit-offsets.patch" in mlkiln.ok("plan", *shlex.split(data["build"])[2:]).data["patches"]


def test_a_defect_is_cured_by_a_later_wheel_that_runs(libtorch, wheel):
    result = audited(wheel("torch", "2.7.1", {"torch/lib/libtorch_cuda.so": libtorch}), arch=["V100"], glibc="2.35")
    fix = next(problem.fix for problem in result.problems if problem.cause == "fp16-gemv-overflow")
    assert "pip install torch==2.14.1+cu126 " in fix


def test_our_patch_cures_the_defect(hello, libtorch, wheel):
    with zipfile.ZipFile(hello.wheel) as archive:
        bom = json.loads(archive.read(next(name for name in archive.namelist() if "/sboms/" in name)))
    bom["components"].append({"type": "file", "name": "gemv-64-bit-offsets.patch"})
    members = {
        "torch/lib/libtorch_cuda.so": libtorch,
        "torch-2.6.0+cu124.dist-info/sboms/mlkiln.cdx.json": json.dumps(bom),
    }
    assert audited(wheel("torch", "2.6.0+cu124", members)).problems == ()


def test_a_cpu_build(plain, wheel):
    result = audited(wheel("torch", "2.5.1+cpu", {"torch/lib/libtorch_cpu.so": plain}))
    assert causes(result) == {"built-without-cuda": True, "built-without-nccl": False}
    assert result.official.requirement == "torch==2.5.1"


def test_numpy_is_a_defect_only_if_the_wheel_lets_it_in(plain, wheel):
    def found(requirement):
        return causes(audited(wheel("mxnet", "1.9.1", {"mxnet/libmxnet.so": plain}, requires=[requirement])))

    assert found("numpy<2.0.0,>1.16.0")["numpy-incompatible"] is False
    assert "numpy-incompatible" not in found("numpy>1.16.0,<1.24")


def test_no_member_is_written_anywhere(plain, wheel, tmp_path, monkeypatch):
    scratch = tmp_path / "a/b"
    scratch.mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    path = wheel("x", "1", {"../up.so": plain, f"{tmp_path}/absolute.so": plain, "x/\x1b[2J.so": plain})
    assert "\x1b" not in audit_text(audited(path))
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]


def test_foreign_and_truncated_wheels(plain, wheel):
    library = plain.read_bytes()
    for content, words in [
        (b"\xcf\xfa\xed\xfe" + bytes(60), "not for 64-bit Linux"),  # macOS
        (library[:-100], "x/libx.so is truncated"),
    ]:
        with pytest.raises(BadInput, match=words):
            audited(wheel("x", "1", {"x/libx.so": content}))
    with pytest.raises(BadInput, match="no shared library"):
        audited(wheel("x", "1", {}))


@pytest.mark.parametrize(
    ("content", "words"), [(b"", "is empty"), (b"<html>404", "not a wheel"), (b"PK\x03\x04" + bytes(99), "truncated")]
)
def test_what_is_no_wheel(tmp_path, content, words):
    (tmp_path / "x.whl").write_bytes(content)
    with pytest.raises(BadInput, match=words):
        audited(tmp_path / "x.whl")


@pytest.mark.parametrize("packed", [True, False])
def test_damage_ends_in_an_answer_or_a_clear_error(plain, wheel, tmp_path, packed):
    whole = (wheel("x", "1", {"x/libx.so": plain}) if packed else plain).read_bytes()
    chance, refused = random.Random(5), 0
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(6):
            damaged[chance.randrange(-2000, 1500) % len(whole)] = chance.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            audited(tmp_path / "damaged")
        except BadInput:
            refused += 1
    assert refused


@pytest.mark.slow
@pytest.mark.toolchain
def test_the_toolkit_of_machine_code_that_cuda_13_compressed(kiln, write):
    recipe = write("extends: hello-cuda\ncmake: {CMAKE_CUDA_FLAGS: -Xfatbin=-compress-all}")
    built = kiln.build("--recipe", recipe, target=("--arch", "7.5", "--cuda", "13.0", "--cuda-provider", "conda"))
    library = built.tree / "stage/hello_cuda/libhello.so"
    assert b"\x28\xb5\x2f\xfd" in library.read_bytes()  # the start of a zstd frame
    assert kiln("audit", library, "--arch", "7.5").data["cuda"] == "13.0"
