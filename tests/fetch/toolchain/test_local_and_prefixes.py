"""What a purge or a move has broken is never taken for whole."""

from pathlib import Path

import pytest

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.fetch.toolchain.prefixes import ensure_prefix, is_whole
from mlkiln.fetch.toolchain.providers import local
from mlkiln.lock.solve import make_lock
from mlkiln.machine.model import Builder, LocalToolkit


@pytest.fixture
def toolkit(tmp_path, toolkit_files):
    for name in toolkit_files:
        write_text(tmp_path / "cuda" / name, name)
    return tmp_path / "cuda"


@pytest.fixture
def plan_at(plan):
    def make(home):
        return plan("10.2", builder=Builder(toolkits=(LocalToolkit(home, "10.2", "", frozenset({"compiler"})),)))

    return make


def test_a_toolkit_is_known_by_content_and_not_by_place(toolkit, plan_at, supplier, tmp_path):
    (before,) = local.pin(plan_at(toolkit), supplier)
    moved = toolkit.rename(tmp_path / "elsewhere")
    assert local.pin(plan_at(moved), supplier)[0].sha256 == before.sha256
    (moved / "bin/nvcc").write_text("an update")
    assert local.pin(plan_at(moved), supplier)[0].sha256 != before.sha256


@pytest.mark.parametrize("name", ["nvvm/bin/cicc", "bin/ptxas", "lib64/libcudart.so"])
def test_a_link_into_the_old_place_is_a_missing_file(name, toolkit, plan_at, supplier):
    (toolkit / name).unlink()
    (toolkit / name).symlink_to(Path("/old/cuda", name))
    with pytest.raises(Unavailable, match=f"lacks {name}"):
        local.pin(plan_at(toolkit), supplier)


def test_a_purged_header_is_noticed_and_the_next_provider_taken(toolkit, plan_at, supplier):
    assert make_lock(plan_at(toolkit), supplier, download=False).plan.toolkit.provider == "local"
    (toolkit / "include/cuda_fp16.h").unlink()
    with pytest.raises(Unavailable, match=r"has lost include/cuda_fp16\.h") as raised:
        local.pin(plan_at(toolkit), supplier)
    assert make_lock(plan_at(toolkit), supplier, download=False).plan.toolkit.provider == "runfile"
    Path(raised.value.suggestions[-1].partition("delete ")[2].rstrip(".")).unlink()
    assert make_lock(plan_at(toolkit), supplier, download=False).plan.toolkit.provider == "local"


def install(prefix):
    write_text(prefix / "bin/tool", f"#!{prefix}/bin/python")


def test_a_prefix_is_installed_again_after_a_purge(tmp_path):
    home = Home(tmp_path)
    prefix = ensure_prefix(home, home.prefixes / "tools", install)
    ensure_prefix(home, prefix, lambda _: pytest.fail("installed twice"))
    (prefix / "bin/tool").unlink()
    assert (ensure_prefix(home, prefix, install) / "bin/tool").exists()


def test_a_prefix_is_installed_again_after_its_home_was_moved(tmp_path):
    old = Home(tmp_path / "old")
    ensure_prefix(old, old.prefixes / "tools", install)
    new = Home(old.root.rename(tmp_path / "new"))
    assert str(new.root) in (ensure_prefix(new, new.prefixes / "tools", install) / "bin/tool").read_text()


def test_an_interrupted_prefix_is_not_whole(tmp_path):
    def interrupted(prefix):
        install(prefix)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ensure_prefix(Home(tmp_path), tmp_path / "tools", interrupted)
    assert not is_whole(tmp_path / "tools")
