import random
import subprocess
import sys
import zipfile

from mlkiln.building.wheel import pack

MB = 1 << 20


def test_large_files_give_the_same_wheel_on_any_number_of_threads(tmp_path):
    noise = random.Random(0).randbytes(5000)
    contents = {f"{size}.so": (noise * 2000)[:size] for size in (0, 1, MB, MB + 1, 2 * MB, 9 * MB + 7)}
    (tmp_path / "stage/a-1.dist-info").mkdir(parents=True)
    for name, content in contents.items():
        (tmp_path / "stage" / name).write_bytes(content)
    for threads in "1", "3":
        subprocess.run(
            [sys.executable, "-I", pack.__file__, "stage", f"{threads}.whl", threads], cwd=tmp_path, check=True
        )

    assert (tmp_path / "1.whl").read_bytes() == (tmp_path / "3.whl").read_bytes()
    assert (tmp_path / "3.whl").stat().st_size < MB
    with zipfile.ZipFile(tmp_path / "3.whl") as wheel:
        assert {name: wheel.read(name) for name in contents} == contents
