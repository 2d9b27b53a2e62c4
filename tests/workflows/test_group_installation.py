import subprocess
import zipfile

import pytest
from support.projects import CPU_ONLY, c_project

pytestmark = pytest.mark.toolchain

JOB = "import tiny; print('started', flush=True); input(); import tiny.late; print(tiny.late.N)"


def sh(script, folder):
    return subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True, check=True).stdout.split()


def tool_wheel(folder):
    files = {
        "mine.py": "def main():\n    import sys; print(sys.prefix)\n",
        "mine-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: mine\nVersion: 1\n",
        "mine-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "mine-1.dist-info/entry_points.txt": "[console_scripts]\nmine = mine:main\n",
        "mine-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / "mine-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


def test_versions_stand_side_by_side_and_keep_jobs_and_added_packages(kiln, hello, tmp_path):
    def install(version):
        files = {"late.py": f"N = {version}\n", "main.c": "int value(void); int main(void) { return value() - 1; }\n"}
        cmake = """
            install(FILES late.py DESTINATION tiny)
            add_executable(tiny-tool main.c)
            target_link_libraries(tiny-tool tiny)
            install(TARGETS tiny-tool tiny)
        """
        prefix = {"files": {name: f"{{{{ paths.install }}}}/{name}" for name in ("bin", "lib")}}
        recipe = c_project(tmp_path, files=files, cmake=cmake, version=version, prefix=prefix)
        built = kiln.build("--recipe", recipe, target=CPU_ONLY)
        return kiln.ok("install", "--build", built.out, "--prefix", "lab env").data

    first = install("1")
    tool_wheel(tmp_path)
    assert sh(". 'lab env/activate'; pip -q install --no-index mine-1*; pip config get global.prefer-binary", tmp_path)
    argv = [tmp_path / "lab env/current/env/bin/python", "-c", JOB]
    job = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert job.stdout.readline() == "started\n"
    second = install("2")
    assert job.communicate("\n")[0] == "1\n"

    for data in (first, second):
        module = tmp_path / "lab env/modulefiles" / data["module"]
        assert data["python"].removesuffix("/python") in module.read_text()
    said = sh(". 'lab env/activate'; tiny-tool; mine; echo \"$CMAKE_PREFIX_PATH\"", tmp_path)
    assert " ".join(said) == f"{second['python'].removesuffix('/bin/python')} {second['cxx_prefix']}"
    assert kiln.ok("verify", "--build", "dist/tiny", "--prefix", "lab env").data["verified"]
    assert "holds tiny, which hello-cuda" in kiln("install", "--build", hello.out, "--prefix", "lab env").error


@pytest.mark.parametrize("prefix", ["a$(touch RAN)", "a`touch RAN`"])
def test_a_prefix_that_a_shell_would_expand_is_refused(kiln, hello, prefix):
    assert "scripts that pip writes" in kiln("install", "--build", hello.out, "--prefix", prefix).error
