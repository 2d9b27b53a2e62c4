"""The runfile provider against a stand-in: a shell script with an archive appended, served on loopback.

It falls into each trap that Spack and EasyBuild record of the real installers. No real one has been run.
"""

import os
import pty
import sys
from dataclasses import replace

import pytest

from mlkiln.base.errors import StepFailed, Unavailable
from mlkiln.base.paths import Home
from mlkiln.catalog.model import load_downloads
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.providers import runfile
from mlkiln.fetch.toolchain.roles import install_role
from mlkiln.lock.solve import make_lock
from mlkiln.machine.model import Builder
from mlkiln.options import BuildOptions
from mlkiln.workflows.build import build

INSTALLER = """#!/bin/sh
[ -z "$DISPLAY" ] || {{ echo "exec: -title: not found"; exit 127; }}
[ -z "$SUDO_USER" ] && [ "$LANG" = C ] || exit 134
for word do case $word in
  {place}=*) toolkit=${{word#*=}} ;;
  --tmpdir=*) scratch=${{word#*=}} ;;
  --silent | --toolkit | --override) flags=$flags$word ;;
  *) echo "Unknown option: $word"; exit 1 ;;
esac done
[ "$flags" = --silent--override--toolkit ] && [ -d "$scratch" ] || exit 1
[ ! -e {log} ] || exit 139
{first}
mkdir -p "$toolkit" "$HOME/NVIDIA_CUDA_Samples"
tail -n +$(($(grep -an '^exit$' "$0" | head -n 1 | cut -d: -f1) + 1)) "$0" | gzip -d | tar x -C "$toolkit"
exit
"""


@pytest.fixture
def installer_log(tmp_path, monkeypatch):
    monkeypatch.setattr(runfile, "INSTALLER_LOG", tmp_path / "cuda-installer.log")
    monkeypatch.setattr(runfile, "DEFAULT_TOOLKIT", tmp_path / "default-cuda")
    return runfile.INSTALLER_LOG


@pytest.fixture
def offer(nvidia, tar_of, toolkit_files, installer_log, monkeypatch):
    # So that these tests need neither perl nor libxml2 on this machine.
    monkeypatch.setattr(runfile, "_OLD_NEEDS", {})
    monkeypatch.setattr(runfile, "_NEW_NEEDS", {})

    def serve(cuda, files=toolkit_files, first=""):
        is_old = cuda in ("9.2", "10.0")
        first = first if is_old else f"echo '[INFO]: Driver not installed.' > {installer_log}\n{first}"
        script = INSTALLER.format(place="--toolkitpath" if is_old else "--installpath", log=installer_log, first=first)
        nvidia(load_downloads().runfiles, cuda, script.encode() + tar_of(files))

    return serve


@pytest.fixture
def terminal(monkeypatch):
    """Gives mlkiln a terminal at which `answer` has been typed, and returns a function that reads the screen."""
    keyboard, device = pty.openpty()
    with open(device) as stdin, open(os.dup(device), "w") as stderr:

        def attach(answer):
            os.write(keyboard, answer)
            monkeypatch.setattr(sys, "stdin", stdin)
            monkeypatch.setattr(sys, "stderr", stderr)
            monkeypatch.delenv("CI", raising=False)

            def screen():
                print("END", file=stderr, flush=True)
                shown = b""
                while b"END" not in shown:
                    shown += os.read(keyboard, 4096)
                return shown.decode()

            return screen

        yield attach
    os.close(keyboard)


def installed(plan, supplier):
    lock = make_lock(plan, supplier, download=True)
    return install_role("cuda", lock.plan, lock.packages, supplier) / "toolkit"


def text_of(raised):
    return "\n".join([raised.value.message, *raised.value.suggestions])


@pytest.mark.parametrize("cuda", ["9.2", "10.0", "10.1", "10.2", "11.4"])
def test_each_kind_of_installer_runs_on_a_desktop_under_sudo(cuda, offer, plan, supplier, installer_log, monkeypatch):
    user = installer_log.parent / "user"
    user.mkdir()
    for name, value in {"DISPLAY": ":0", "SUDO_USER": "someone", "LANG": "de_DE.UTF-8", "HOME": str(user)}.items():
        monkeypatch.setenv(name, value)
    offer(cuda)
    toolkit = installed(plan(cuda, accept=True), supplier)
    assert (toolkit / "bin/nvcc").read_bytes() == b"stand-in"
    assert [path.name for path in toolkit.parent.iterdir() if path.is_dir()] == ["toolkit"]
    assert not installer_log.exists()
    assert not any(user.iterdir())


def test_stray_cublas_is_found_and_the_compat_driver_removed(offer, plan, supplier, toolkit_files):
    extra = dict.fromkeys(["include/cublas_v2.h", "src/lib64/libcublas.so", "compat/libcuda.so.1"], b"x")
    offer("10.2", toolkit_files | extra)
    toolkit = installed(plan("10.2", parts=["cublas"], accept=True), supplier)
    assert (toolkit / "lib64/libcublas.so").is_file()
    assert not (toolkit / "compat").exists()


def test_an_installer_that_succeeds_without_cublas_is_caught(offer, plan, supplier):
    offer("10.1")
    with pytest.raises(StepFailed, match=r"did not install include/cublas_v2\.h, lib64/libcublas\.so"):
        installed(plan("10.1", parts=["cublas"], accept=True), supplier)


def test_a_failed_installer_shows_its_log_and_is_run_again(offer, plan, supplier, installer_log, tmp_path):
    full = tmp_path / "full"
    full.touch()
    offer("10.2", first=f"[ ! -e {full} ] || {{ echo '[ERROR]: No space left' >> {installer_log}; exit 1; }}")
    with pytest.raises(StepFailed, match="No space left"):
        installed(plan("10.2", accept=True), supplier)
    assert not installer_log.exists()
    full.unlink()
    assert (installed(plan("10.2"), supplier) / "bin/nvcc").is_file()


def test_an_old_log_is_removed_only_if_it_is_the_users_own(offer, plan, supplier, installer_log, monkeypatch):
    offer("10.2")
    installer_log.write_text("earlier")
    with monkeypatch.context() as patched:
        patched.setattr(os, "geteuid", lambda: os.getuid() + 1)
        with pytest.raises(StepFailed, match="belongs to another user"):
            installed(plan("10.2", accept=True), supplier)
    assert installer_log.read_text() == "earlier"
    assert (installed(plan("10.2"), supplier) / "bin/nvcc").is_file()


def test_nothing_is_downloaded_before_the_licence_is_accepted(offer, plan, supplier, server):
    offer("10.2")
    with pytest.raises(Unavailable) as raised:
        make_lock(plan("10.2"), supplier, download=True)
    assert all(words in text_of(raised) for words in ("End User License", "--accept-licenses", "cuda_10.2.89"))
    assert server.requests == []


def test_the_prompt_comes_once(offer, plan, supplier, terminal):
    offer("10.0")
    offer("10.2")
    screen = terminal(b"y\nn\n")
    installed(plan("10.2"), supplier)
    installed(plan("10.0"), supplier)
    shown = screen()
    assert shown.count("Do you accept") == 1
    assert "https://docs.nvidia.com/cuda/eula/" in shown


@pytest.mark.parametrize(("typed", "in_ci"), [(b"\n", False), (b"no\n", False), (b"\x04", False), (b"y\n", True)])
def test_only_a_persons_yes_accepts(typed, in_ci, offer, plan, supplier, server, terminal, monkeypatch):
    offer("10.2")
    screen = terminal(typed)
    if in_ci:
        monkeypatch.setenv("CI", "true")
    with pytest.raises(Unavailable, match="not been accepted"):
        make_lock(plan("10.2"), supplier, download=True)
    assert screen().count("Do you accept") == (not in_ci)
    assert server.requests == []


def test_locking_needs_neither_licence_nor_nvidia(nvidia, plan, supplier, server):
    (installer,) = make_lock(plan("10.2"), supplier, download=False).packages["cuda"]
    assert installer.sha256 == "560d07fdcf4a46717f2242948cd4f92c5f9b6fc7eae10dd996614da913d5ca11"
    assert server.requests == []


def test_offline_the_installer_is_named_and_a_copy_is_taken(offer, plan, supplier, server):
    offer("10.2")
    offline, name = replace(supplier, offline=True), "cuda_10.2.89_440.33.01_linux.run"
    with pytest.raises(Unavailable) as raised:
        make_lock(plan("10.2"), offline, download=True)
    assert load_downloads().runfiles["10.2"].sha256 in text_of(raised)
    assert str(supplier.home.downloads / name) in text_of(raised)
    (supplier.home.downloads / name).write_bytes(server.files[f"/{name}"])
    with pytest.raises(Unavailable, match="not been accepted"):
        installed(plan("10.2"), offline)
    assert (installed(plan("10.2", accept=True), offline) / "bin/nvcc").is_file()
    assert server.requests == []


def test_a_failed_download_names_the_file_and_the_toolkits_from_elsewhere(nvidia, plan, supplier):
    planned = plan(None, sm="3.7", builder=Builder(has_debian_apt=True), accept=True)
    with pytest.raises(Unavailable) as raised:
        make_lock(planned, supplier, download=True)
    for words in ("cuda_11.4.4_470.82.01_linux.run", "sha256: 44545a7a", "HTTP 404", "put a copy at"):
        assert words in raised.value.message
    assert "fit too: --cuda 11.2 (apt or runfile), --cuda 11.8 (apt or runfile)" in text_of(raised)


def test_the_next_provider_of_the_same_version_is_tried(offer, plan, supplier, server):
    offer("12.4")
    with pytest.raises(Unavailable) as raised:
        make_lock(plan("12.4"), supplier, download=True)
    assert all(words in text_of(raised) for words in ("conda-forge is out of reach", "--accept-licenses"))
    assert server.requests == []
    locked = make_lock(plan("12.4", accept=True), supplier, download=True).plan
    assert (locked.toolkit.version, locked.toolkit.providers) == ("12.4", ("runfile",))
    assert not any("conda-forge" in reason for reason in locked.choice.reasons)


@pytest.mark.toolchain
def test_what_the_installer_needs_comes_from_conda_forge(offer, plan, real_supplier, tmp_path, monkeypatch):
    monkeypatch.setattr(runfile, "_NEW_NEEDS", {"gzip": "gzip --version", "libxml2 <2.14": "LD_PRELOAD=absent.so sh"})
    offer("10.2", first="LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=libxml2.so.2 /bin/sh | grep $scratch.*xml2 || exit 127")
    planned, supplier = plan("10.2", accept=True), Supplier(Home(tmp_path))
    monkeypatch.setattr(supplier, "solve_conda", real_supplier.solve_conda)
    (tmp_path / "prefix").mkdir()
    runfile.install(runfile.pin(planned, supplier), tmp_path / "prefix", planned, supplier)
    assert [path.name for path in (tmp_path / "prefix").iterdir()] == ["toolkit"]


@pytest.mark.toolchain
@pytest.mark.slow
def test_a_wheel_is_built_with_a_real_toolkit_inside_the_stand_in(offer, hello, cache, tmp_path, monkeypatch):
    real = (hello.tree / "cuda").resolve()
    offer("12.4", {name: real / name for name in ("bin", "nvvm", "include", "lib64", "targets")})
    monkeypatch.setenv("MLKILN_HOME", str(cache / "home"))
    target = {"arch": ["6.0"], "glibc": "2.17", "python": "3.11", "cuda": "12.4", "cuda_provider": "runfile"}
    try:
        build(BuildOptions(recipe="hello-cuda", accept_licenses=True, out=tmp_path / "out", **target))
    finally:
        (cache / "home/accepted-nvidia-licenses.txt").unlink(missing_ok=True)
    assert [wheel.name.split("-")[1] for wheel in (tmp_path / "out").glob("*.whl")] == ["1.0.0+cu124"]


@pytest.mark.parametrize("before", [None, "cuda-9.0"])
def test_the_systems_default_toolkit_stays_what_it_was(before, offer, plan, supplier):
    default = runfile.DEFAULT_TOOLKIT
    if before:
        default.symlink_to(before)
    offer("10.2", first=f'ln -sfn "$toolkit/" {default}')
    installed(plan("10.2", accept=True), supplier)
    assert (os.readlink(default) if default.is_symlink() else None) == before


@pytest.mark.parametrize("before", [None, "/opt/cuda/lib64\n"])
def test_the_systems_loader_is_not_pointed_into_the_home(before, offer, plan, supplier, tmp_path, monkeypatch):
    monkeypatch.setattr(runfile, "LOADER_SETTINGS", tmp_path)
    ldconfig = tmp_path / "ldconfig"  # a stand-in, since the real one would rewrite this machine's cache
    ldconfig.write_text(f"#!/bin/sh\ntouch {tmp_path}/refreshed\n")
    ldconfig.chmod(0o755)
    monkeypatch.setattr(runfile, "SYSTEM_PATH", f"{tmp_path}:{runfile.SYSTEM_PATH}")
    file = tmp_path / "cuda-10-2.conf"
    if before:
        file.write_text(before)
    offer("10.2", first=f'echo "$toolkit/lib64" >{file}')
    installed(plan("10.2", accept=True), supplier)
    assert (file.read_text() if file.exists() else None) == before
    assert (tmp_path / "refreshed").exists()
