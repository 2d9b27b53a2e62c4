"""What a plan says before anything is fetched: its reach, its cost, and what is missing."""

import os
import re
import shutil

import archspec.cpu
import pytest
from support import CHECKOUT
from support.projects import tiny_project

DEBIAN = ("--recipe", "pytorch-2.6-debian", "--arch", "P100")


@pytest.fixture
def centos(tmp_path):
    """The variables of a builder with no apt, no git and no settings."""
    return {"PATH": str(tmp_path / "no-programs"), "XDG_CONFIG_HOME": str(tmp_path / "config")}


@pytest.mark.parametrize(
    ("arch", "cuda", "glibc"), [("P100", "12.4", "2.17"), ("A100", "12.4", "2.17"), ("RTX5090", "13.2", "2.28")]
)
def test_an_unstated_glibc_is_the_oldest_that_a_toolkit_allows(mlkiln, centos, arch, cuda, glibc):
    plan = mlkiln.ok("plan", "--recipe", "hello-cuda", "--arch", arch, "--cuda-provider", "conda", env=centos).data
    assert (plan["cuda"]["version"], plan["glibc"], plan["cpu"]) == (cuda, glibc, "x86_64")
    assert ("CentOS 7" in " ".join(plan["warnings"])) == (glibc != "2.17")


def test_the_cpu_is_baseline_until_it_is_named(mlkiln):
    def planned(*flags):
        plan = mlkiln.ok("plan", "--recipe", "mxnet-1.9", "--without", "cuda", *flags).data
        return plan["cpu"], any("--cpu native" in warning for warning in plan["warnings"])

    assert planned() == ("x86_64", True)
    assert planned("--cpu", "native") == (archspec.cpu.host().name, False)
    assert planned("--cpu", "x86-64") == ("x86_64", False)


def test_the_cost_is_on_the_screen(mlkiln, tmp_path):
    recipe = tiny_project(tmp_path, estimate={"cpu_minutes": 600, "disk_gb": 20, "download_gb": 5})
    text, _ = mlkiln.start("plan", "--recipe", recipe, env={"SLURM_CPUS_ON_NODE": "1"}).communicate()
    assert "about 10.0 hours of compiling on this machine, 1 at a time" in text
    assert f"about 22 GB in {mlkiln.home}" in text
    assert re.search(r"Download  about 5\.[1-5] GB the first time\n", text)


def test_a_download_of_unknown_size_is_named(mlkiln):
    cost = mlkiln.ok("plan", "--recipe", "mxnet-cu102", "--arch", "P100").data["cost"]
    assert cost["not_counted"] == ["NVIDIA's installer", "the source"]


def test_build_repeats_that_an_official_wheel_would_do(mlkiln):
    answer = mlkiln("build", *DEBIAN, "--driver", "550.54.15", "--offline")
    assert "You may not need to build" in answer.stderr
    assert "pip install torch==2.6.0" in answer.stderr


def test_without_apt_the_plan_names_the_setting_and_is_content_once_it_is_written(mlkiln, centos, tmp_path):
    (warning,) = (text for text in mlkiln.ok("plan", *DEBIAN, env=centos).data["warnings"] if "cannot fetch" in text)
    file, line = re.search(r"Write this line in (\S+),.*`(.+)`", warning).groups()
    assert file == str(tmp_path / "config/mlkiln/settings.yaml")
    os.makedirs(os.path.dirname(file))
    with open(file, "w") as settings:
        settings.write(line.replace("HOST", "127.0.0.1"))
    assert "cannot fetch" not in " ".join(mlkiln.ok("plan", *DEBIAN, env=centos).data["warnings"])


def test_a_git_source_needs_git(mlkiln, centos, tmp_path):
    flags = ("plan", "--recipe", "pytorch-1.5", "--arch", "P100")
    assert "no git on PATH" in " ".join(mlkiln.ok(*flags, env=centos).data["warnings"])
    os.mkdir(centos["PATH"])
    os.symlink(shutil.which("git"), f"{centos['PATH']}/git")
    assert "no git" not in " ".join(mlkiln.ok(*flags, env=centos).data["warnings"])


def test_an_installer_is_not_passed_off_as_proven(mlkiln, centos):
    warnings = " ".join(mlkiln.ok("plan", "--recipe", "hello-cuda", "--arch", "K80", env=centos).data["warnings"])
    for words in ("has not yet run a real installer", "--accept-licenses", "--cuda 11.2", "debian_mirror: ["):
        assert words in warnings


def test_the_readmes_examples_use_recipes_that_have_been_built(mlkiln):
    levels = {row["name"]: row["proven"] for row in mlkiln.ok("recipes").data["recipes"]}
    used = re.findall(r"^\./invoke .*--recipe (\S+)", (CHECKOUT / "README.md").read_text(), re.MULTILINE)
    assert {levels.get(name) for name in used} == {"built"}
