import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import start_new_kernel
from support.installations import lock_for, make_version
from support.projects import CPU_ONLY

from mlkiln.base.errors import BadInput
from mlkiln.install.kernel import register_kernel, remove_kernels


@pytest.fixture(autouse=True)
def _own_jupyter(tmp_path, monkeypatch):
    monkeypatch.delenv("JUPYTER_DATA_DIR", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))


def test_jupyter_finds_it_and_another_kernel_is_left_alone(tmp_path):
    for owner in ("one", "two"):
        make_version(tmp_path / owner / "My Env", "v1", lock_for(), "ipykernel-6.29.5")
    register_kernel(tmp_path / "one/My Env", None)
    with pytest.raises(BadInput, match="another kernel named my-env"):
        register_kernel(tmp_path / "two/My Env", None)
    with pytest.raises(BadInput, match="has no kernel"):
        remove_kernels(tmp_path / "two/My Env", "my-env")
    with pytest.raises(BadInput, match="takes no kernel named"):
        register_kernel(tmp_path / "two/My Env", "../x")
    assert KernelSpecManager().get_kernel_spec("my-env").display_name == "Python (My Env)"
    remove_kernels(tmp_path / "one/My Env", None)
    assert "my-env" not in KernelSpecManager().find_kernel_specs()


def test_without_ipykernel(mlkiln, tmp_path):
    make_version(tmp_path / "env", "v1", lock_for())
    assert f"mlkiln install --prefix {tmp_path}/env --add ipykernel" in mlkiln("kernel", "--prefix=env").error


@pytest.mark.slow
@pytest.mark.toolchain
def test_a_real_kernel_follows_a_reinstall(kiln, write):
    def install(text):
        return kiln.ok("install", "--requirements", write(text, "list.txt"), "--prefix=my env", *CPU_ONLY).data

    def pythons_in_the_kernel():
        manager, client = start_new_kernel(kernel_name="lab", startup_timeout=120)
        try:
            asked = {"it": "f'{sys.executable}|{shutil.which(\"python\")}'"}
            reply = client.execute("import shutil, sys", user_expressions=asked, reply=True, timeout=60)
            return set(reply["content"]["user_expressions"]["it"]["data"]["text/plain"].strip("'").split("|"))
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)

    first = install("ipykernel")["python"]
    kiln.ok("kernel", "--prefix=my env", "--name=lab")
    assert pythons_in_the_kernel() == {first}
    second = install("ipykernel\ncolorama")["python"]
    assert (pythons_in_the_kernel(), second == first) == ({second}, False)
