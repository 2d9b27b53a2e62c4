"""Recipes, flags and paths that must get a clear answer before anything is built."""

import os
import stat

import pytest
from support.projects import tiny_project

from mlkiln import api
from mlkiln.base.files import write_named


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"env": {"DATA": "http://me:hunter22@127.0.0.1:0/d"}}, "`env.DATA` holds a login"),
        ({"env": {"HF_TOKEN": "hunter22"}}, "`env.HF_TOKEN` holds a login"),
        ({"checks": {"a": {"script": "get('http://127.0.0.1:0/?jwt=hunter22')"}}}, "`checks.a` holds a login"),
        ({"sources": {"main": {"url": "http://me:hunter22@127.0.0.1:0/a.tar", "sha256": "0"}}}, "64 hexadecimal"),
        ({"wheel": {"files": {"a": "."}}}, "not in the build tree"),
        ({"wheel": {"files": {"a": "/etc"}}}, "not in the build tree"),
        ({"prefix": {"files": {"a": "{{ paths.src }}/../.."}}}, "not in the build tree"),
        ({"prepare": {"remove": [""]}}, "cannot take the pattern"),
        ({"prepare": {"remove": ["**.o"]}}, "cannot take the pattern"),
        ({"wheel": {"opens": ["/usr/lib/*.so"]}}, "cannot take the pattern"),
        ({"patches": [{"file": "empty.patch"}]}, "empty.patch is empty"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is(tmp_path, keys, complaint):
    (tmp_path / "empty.patch").write_text("\r\n", encoding="utf-16")
    with pytest.raises(api.BadInput, match=complaint) as caught:
        api.plan(tiny_project(tmp_path, **keys))
    assert "hunter22" not in repr([caught.value, vars(caught.value)])


def test_settings_that_only_look_like_secrets_are_kept(tmp_path):
    env = {"MAX_TOKEN": "4096", "HOME_PAGE": "https://127.0.0.1:0/a?lang=en", "SORT_KEY": "descending"}
    assert api.plan(tiny_project(tmp_path, env=env)).recipe == "tiny"


@pytest.mark.parametrize(("file", "name"), [("my recipe (1)", "my-recipe-1"), ("modèle", "modele"), ("模型", "recipe")])
def test_a_recipes_file_may_have_any_name(tmp_path, file, name):
    assert api.plan(tiny_project(tmp_path).rename(tmp_path / f"{file}.yaml")).recipe == name


@pytest.mark.parametrize(
    "text", ["manylinux2014", "manylinux2014_x86_64", "manylinux_2_17_x86_64", "ldd (GNU libc) 2.17"]
)
def test_glibc_as_a_tag_or_as_ldd_prints_it(text):
    assert api.plan("hello-cuda", arch="6.0", glibc=text).glibc == "2.17"


def test_a_pipe_or_a_loop_as_the_source(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name, complaint in (("pipe", "neither a folder nor a regular file"), ("loop", "Too many levels")):
        with pytest.raises(api.BadInput, match=complaint):
            api.plan(tiny_project(tmp_path), source=tmp_path / name)


def test_a_home_that_cannot_be_found(mlkiln):
    assert "Set MLKILN_HOME" in mlkiln("clean", env={"MLKILN_HOME": "~no-such-user/kiln"}).error


def test_a_named_file_keeps_its_link_and_its_mode(write, tmp_path):
    write("old", "shared/a.lock").chmod(0o600)
    (tmp_path / "a.lock").symlink_to("shared/a.lock")
    write_named(tmp_path / "a.lock", "new")
    assert (tmp_path / "shared/a.lock").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "shared/a.lock").stat().st_mode) == 0o600


def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_named(tmp_path / "pipe", "text")
    assert os.read(reader, 10) == b"text"
    os.close(reader)
