"""Limits that packages enforce only at import. The ranges in these tables are those of the real releases."""

import socket
import subprocess
import tarfile
import zipfile

import pytest
from support.table_index import TableIndex

from mlkiln.base.errors import NoSolution
from mlkiln.environment.formats import read_list
from mlkiln.environment.import_checks import ImportChecks, checks_in, read_checks
from mlkiln.environment.platform import resolve_list
from mlkiln.environment.request import Request
from mlkiln.machine.model import Gpu, Target

TAGS = ["cp311-cp311-manylinux2014_x86_64"]


@pytest.fixture(autouse=True)
def _no_process_and_no_server(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.setattr(socket, "socket", None)


def asserting(module, *, ops=False, **ranges):
    """Write a package that checks each module as (floor, sign, ceiling) says."""
    lines = []
    for other, (floor, sign, ceiling) in ranges.items():
        lines.append(f"low = '{floor}'; high = '{ceiling}'; found = parse({other}.__version__)")
        lines.append(f"assert parse(low) <= found {sign} parse(high)")
    return {f"{module}/__init__.py": "\n".join(lines), f"{module}/heads.py": "from mmcv.ops import nms" * ops}


@pytest.fixture
def index():
    index = TableIndex()
    for name, releases in {
        "setuptools": "69.5.1",
        "numpy": "1.26.4 2.2.6",
        "scipy": "1.12.0 1.15.3",
        "torch": "1.13.1 2.0.1 2.2.1 2.2.2 2.6.0",
        "torchaudio": "2.0.2 2.6.0",
        "mmcv": "1.3.9 1.5.0 1.7.2 2.0.1 2.1.0 2.2.0",
        "mmcv-full": "1.4.0 1.6.0 1.7.1 1.7.2",
        "mmcv-lite": "2.1.0 2.2.0",
        "mmengine": "0.10.7",
        "jaxlib": "0.4.13 0.4.18 0.4.23 0.4.29 0.4.34 0.4.35",
        "jax-cuda12-plugin": "0.4.23 0.4.34",
        "torchdata": "0.7.1 0.9.0 0.11.0",
        "pandas": "2.3.3",
        "pydantic": "2.0",
        "pyyaml": "6.0",
        "packaging": "25.0",
    }.items():
        for version in releases.split():
            index.add(name, version, tags=TAGS)
    engine = ("0.7.1", "<", "1.0.0")
    index.add("mmdet", "2.3.0", code={"mmdet/__init__.py": ""})
    index.add("mmdet", "2.25.0", code=asserting("mmdet", ops=True, mmcv=("1.3.17", "<=", "1.6.0")))
    index.add("mmdet", "2.28.2", code=asserting("mmdet", ops=True, mmcv=("1.3.17", "<=", "1.8.0")))
    index.add("mmdet", "3.1.0", code=asserting("mmdet", ops=True, mmcv=("2.0.0rc4", "<", "2.1.0"), mmengine=engine))
    index.add("mmdet", "3.3.0", code=asserting("mmdet", ops=True, mmcv=("2.0.0rc4", "<", "2.2.0"), mmengine=engine))
    index.add("mmcls", "0.22.1", code=asserting("mmcls", mmcv=("1.4.2", "<=", "1.6.0")))
    index.add("mmsegmentation", "0.27.0", code=asserting("mmseg", ops=True, mmcv=("1.3.13", "<", "1.7.0")))
    index.add(
        "mmocr", "1.0.1", code=asserting("mmocr", mmcv=("2.0.0rc4", "<", "2.2.0"), mmdet=("3.0.0rc5", "<", "3.2.0"))
    )
    for version, floor in {"0.4.8": "0.4.7", "0.4.23": "0.4.19", "0.4.27": "0.4.23", "0.4.29": "0.4.27"}.items():
        index.add("jax", version, "numpy", "scipy", code={"jax/version.py": f"_minimum_jaxlib_version = '{floor}'"})
    index.add("jax", "0.2.28", code={"jax/version.py": "_minimum_jaxlib_version = '0.1.74'"})
    index.add("jax", "0.4.35", "jaxlib>=0.4.34,<=0.4.35")
    index.add("dgl", "1.1.3", tags=TAGS)
    index.add("dgl", "2.1.0", "torchdata>=0.5.0", tags=TAGS)
    return index


@pytest.fixture
def solve(index, write):
    def solve(lines):
        target = Target(gpus=(Gpu(sm="7.0"),), driver="550.54.15", glibc="2.28", python="3.11")
        spec = read_list(write(lines.replace(" ", "\n"), "requirements.txt"))
        return resolve_list(Request(spec=spec, target=target, glibc="2.28"), index)

    return solve


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("mmdet==2.25.0 mmcv-full", "mmcv-full=1.6.0"),
        ("mmdet mmcv-full==1.7.1", "mmdet=2.28.2 mmcv= mmengine="),
        ("mmdet mmcv-full", "mmdet=2.28.2 mmcv-full=1.7.2"),
        ("mmdet mmcv", "mmdet=3.3.0 mmcv=2.1.0 mmengine=0.10.7"),
        ("mmdet mmcv-lite", "mmdet=3.3.0 mmcv-lite=2.1.0 mmcv="),
        ("mmdet", "mmdet=3.3.0 mmcv=2.1.0 mmcv-full="),
        ("mmdet==2.25.0", "mmcv-full=1.6.0 mmcv="),
        ("mmdet mmsegmentation==0.27.0", "mmdet=2.28.2 mmcv-full=1.6.0 mmcv="),
        ("mmocr", "mmdet=3.1.0 mmcv=2.0.1"),
        ("mmcls mmcv", "mmcv=1.5.0 mmcv-full="),
        ("mmdet==2.25.0 mmcv==1.5.0 mmcv-full", "mmcv=1.5.0 mmcv-full=1.6.0"),
        ("jax==0.4.23", "jaxlib=0.4.23 scipy=1.12.0 numpy=1.26.4"),
        ("jax==0.4.23 jaxlib", "jaxlib=0.4.23"),
        ("jax jaxlib==0.4.23", "jax=0.4.27 scipy=1.15.3 numpy=1.26.4"),
        ("jax jax-cuda12-plugin", "jax=0.4.35 jaxlib=0.4.34 jax-cuda12-plugin=0.4.34"),
        ("jax==0.4.23 jax-cuda12-plugin", "jaxlib=0.4.23 jax-cuda12-plugin=0.4.23"),
        ("dgl torch", "dgl=2.1.0 torch=2.2.1 torchdata=0.7.1 pydantic=2.0"),
        ("dgl torch==2.0.1", "dgl=2.1.0 torchdata=0.7.1"),
        ("dgl torch==2.2.2", "dgl=1.1.3 pydantic= torchdata="),
        ("torch torchaudio==2.0.2", "torch=2.0.1"),
    ],
)
def test_the_free_side_moves(solve, lines, expected):
    packages = solve(lines).packages
    for name, version in (pair.split("=") for pair in expected.split()):
        assert (name, packages[name].version if name in packages else "") == (name, version)


@pytest.mark.parametrize(
    ("lines", "message", "fix"),
    [
        (
            "mmcv==1.3.9 mmdet==2.25.0",
            "mmdet 2.25.0 needs mmcv-full>=1.3.17,<=1.6.0, and the list has mmcv==1.3.9.",
            ":1: mmcv==1.3.9: write mmcv-full>=1.3.17,<=1.6.0 in its place.",
        ),
        # mmdet 2.3.0 checks nothing, and is no way out.
        ("mmdet mmcv==1.5.0", "and the list has mmcv==1.5.0", ":2: mmcv==1.5.0: write mmcv>=2.0.0rc4,<2.2.0"),
        ("mmdet==2.25.0 mmcv==1.5.0", "needs mmcv-full", "only mmcv-full has those operators"),
        ("mmdet==3.3.0 mmcv==2.2.0", "mmdet 3.3.0 needs mmcv>=2.0.0rc4,<2.2.0", "or write mmdet alone"),
        ("mmdet==2.28.2 mmsegmentation mmcv-full==1.7.1", "mmsegmentation 0.27.0 needs", "<1.7.0"),
        ("jax==0.4.23 jaxlib==0.4.29", "the list has jaxlib==0.4.29", "write jaxlib>=0.4.19,<=0.4.23 in"),
        ("jax<=0.4.8", "jaxlib>=0.4.7,<=0.4.8, and no index has such a release", "--find-links"),
        ("dgl==2.1.0 torch==2.6.0", "dgl 2.1.0 needs torch>=2.0.0,<=2.2.1", "write torch>=2.0.0,<=2.2.1 in"),
    ],
)
def test_where_neither_side_is_free_the_refusal_gives_the_line(solve, lines, message, fix):
    with pytest.raises(NoSolution) as refusal:
        solve(lines)
    assert message in refusal.value.message
    assert fix in "\n".join(refusal.value.suggestions)


def test_a_pin_of_a_third_package_is_left_to_the_resolver_to_explain(solve, index):
    index.add("paper", "1.0", "mmcv==2.2.0")
    with pytest.raises(NoSolution, match=r"(?s)mmdet 3.3.0 needs mmcv>=2.0.0rc4,<2.2.0, which.*Nothing meets"):
        solve("paper mmdet==3.3.0")


def test_the_reasons_name_only_what_stands_in_the_way(solve):
    (constraint,) = solve("mmdet mmcv-full==1.7.1").constraints
    assert constraint.requirement == "mmdet<=2.28.2"
    assert constraint.why == "mmdet 3.3.0 needs mmcv>=2.0.0rc4,<2.2.0, and the list has mmcv-full==1.7.1."
    assert "dgl 2.1.0 needs that" in solve("dgl torch").added["torch"]


def test_older_releases_are_read_and_not_put_to_the_resolver(solve, index):
    solve("mmdet mmcv-full==1.7.1")
    few = index.questions
    for patch in range(20):
        index.add("mmdet", f"3.0.{patch}", code=asserting("mmdet", mmcv=("2.0.0rc4", "<", "2.1.0")))
    solve("mmdet mmcv-full==1.7.1")
    assert index.questions == 2 * few


def test_a_list_with_nothing_to_repair_asks_no_more_than_one_with_no_limits(solve, index):
    solve("pyyaml")
    plain = index.questions
    solve("mmdet==2.28.2 mmcv-full==1.7.1")
    assert index.questions == 2 * plain


def test_nothing_is_added_for_a_package_that_is_only_pulled_in(solve, index):
    """TensorFlow 2.12 requires jax and no jaxlib, and works."""
    index.add("converter", "1.0", "jax==0.4.8")
    assert "jaxlib" not in solve("converter").packages


def test_a_local_version_has_the_limits_of_its_release(solve, index):
    index.add("jaxlib", "0.4.23+cuda11.cudnn86", tags=TAGS, day="")
    packages = solve("jax jaxlib==0.4.23+cuda11.cudnn86 jax-cuda12-plugin").packages
    found = [packages[name].version for name in ("jax", "numpy", "jax-cuda12-plugin")]
    assert found == ["0.4.23", "1.26.4", "0.4.23"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("A = '1.3.8'\nv = f(m.__version__)\nassert v >= f(A) and v <= f('1.4.0'), 'words'", ">=1.3.8,<=1.4.0"),
        ("assert f('1.1.3') <= f(m.__version__)\nassert f('1.3') > f(m.__version__)", ">=1.1.3,<1.3"),
        ("if m:\n  A = '0.7.1'\nassert f(m.__version__) >= f(A)", ">=0.7.1"),
        ("assert f(m.__version__) <= f('1.3')", "<1.3"),  # [1, 3, 0] <= [1, 3] is false
        ("assert f('2.0.0rc1') <= f(m.__version__) < f('2.0.0')", ">=2.0.0rc1,<=2.0.0,!=2.0.0"),
        # None of these must hold for the import to pass, or can be told without running it.
        ("assert f(m.__version__) < f('1.0') or forced", None),
        ("if strict:\n  assert f(m.__version__) < f('1.0')", None),
        ("A = '1.0'\nA = compute()\nassert f(m.__version__) < f(A)", None),
        ("print 'Python 2'", None),
    ],
)
def test_reading_assertions(code, expected):
    assert checks_in({"p/__init__.py": code.encode()}, "p/__init__.py").ranges.get("m") == expected


def test_a_guarded_import_needs_no_operators():
    code = asserting("mmpose", mmcv=("1.3.8", "<=", "1.6.0"))
    code["mmpose/heads.py"] = "try:\n    from mmcv.ops import nms\nexcept ImportError:\n    pass"
    code["mmpose/.mim/tools/demo.py"] = "from mmcv.ops import nms"
    assert checks_in({path: text.encode() for path, text in code.items()}, "mmpose/__init__.py").parts == ()


def test_a_wheel_an_sdist_and_a_folder_are_read_alike_and_not_run(tmp_path):
    folder = tmp_path / "mmdet-1.0"
    (folder / "mmdet").mkdir(parents=True)
    code = asserting("mmdet", ops=True, mmcv=("1.3.17", "<=", "1.6.0"))
    code["mmdet/__init__.py"] += "\nraise SystemExit"
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for path, text in code.items():
            (folder / path).write_text(text)
            wheel.writestr(path, text)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as sdist:
        sdist.add(folder, folder.name)
    for package in (tmp_path / "a.whl", tmp_path / "a.tar.gz", folder):
        checks = read_checks(package, "mmdet/__init__.py")
        assert (checks.ranges, checks.parts) == ({"mmcv": ">=1.3.17,<=1.6.0"}, ("mmcv.ops",))
    (tmp_path / "a.whl").write_text("cut short")
    assert read_checks(tmp_path / "a.whl", "mmdet/__init__.py") == ImportChecks()
