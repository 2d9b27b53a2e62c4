"""The manual against the product."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import CHECKOUT

from dev.commands import COMMANDS
from dev.reference import pages
from mlkiln.options import flag_of

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
BY_NAME = {each.name: each for group in COMMANDS.values() for each in group}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_reference_is_what_the_code_gives():
    outdated = [path.name for path, text in pages().items() if path.read_text() != text]
    assert outdated == [], "Run ./invoke docs"


def test_every_generated_row_has_a_meaning():
    assert [line for text in pages().values() for line in text.splitlines() if line.endswith("|  |")] == []


def test_every_variable_that_users_can_set_is_listed():
    source = "".join(path.read_text() for path in CHECKOUT.glob("src/**/*.py"))
    internal = ("MLKILN_LAUNCH_", "MLKILN_SUITE_")  # mlkiln sets these for its own child processes
    used = {name for name in re.findall(r'"(MLKILN_[A-Z_]+)"', source) if not name.startswith(internal)}
    listed = re.findall(r"^\| `(MLKILN_\w+)`", (CHECKOUT / "docs/reference/settings.md").read_text(), re.MULTILINE)
    assert used == set(listed)


def test_every_link_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, file, anchor)
    shipped = [path for folder in ("src", "recipes", "ci-templates") for path in CHECKOUT.glob(f"{folder}/**/*.*")]
    for path in (path for path in shipped if path.suffix in (".py", ".yaml", ".yml")):
        assert all((CHECKOUT / name).exists() for name in re.findall(r"docs/[\w/-]+\.md", path.read_text())), path


def test_every_command_that_is_shown_has_those_flags():
    shown = re.findall(r"^(?:\$ )?(?:\./invoke|mlkiln) ([a-z].*)", "".join(page.read_text() for page in PAGES), re.M)
    commands = [
        shlex.split(line.removesuffix("\\"), comments=True) for line in shown if " --" in line and "`" not in line
    ]
    assert len(commands) > 40
    for name, *words in commands:
        known = {flag_of(each.name) for group in BY_NAME[name].flags.values() for each in group} | {
            "--json",
            "--help",
            "--",
        }
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, (name, words)


@pytest.fixture
def follow(tmp_path, cache):
    """Runs a page's shell lines in one shell, with the installed mlkiln in the place of ./invoke."""
    (tmp_path / "invoke").write_text(f'#!/bin/sh\nexec {sys.executable} -m mlkiln "$@"\n')
    (tmp_path / "invoke").chmod(0o755)

    def run(script):
        env = os.environ | {"MLKILN_HOME": str(cache / "home")}
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.toolchain
def test_the_tutorial_works_and_prints_what_it_shows(follow):
    page = CHECKOUT / "docs/tutorial.md"
    output = follow("".join(blocks(page, "sh")))
    lines = [line for block in blocks(page, "text") for line in block.splitlines()]
    assert len(lines) > 10
    assert [line for line in lines if line not in output] == []


@pytest.mark.toolchain
def test_the_readmes_further_commands(follow, hello, tmp_path):
    """With hello-cuda's wheel for PyTorch's, and a GPU named in the profile. The builds, of hours, are only planned."""
    shutil.copy(hello.wheel, tmp_path / "torch.whl")
    (tmp_path / "error.log").write_text("nvcc fatal : Unsupported gpu architecture 'compute_30'\n")
    script = blocks(CHECKOUT / "README.md", "sh")[1].replace("./invoke build", "./invoke plan")
    script = script.replace("--build dist/pytorch-2.6-debian --require-gpu", "--build hello")
    shutil.copytree(hello.out, tmp_path / "hello")
    script = script.replace("./invoke plan ", "sed -i 's/^gpus: \\[\\]/gpus: P100/' gpu-node.yaml\n./invoke plan ", 1)
    output = follow(script.replace("--against dist/pytorch-2.6-debian", "--target gpu-node.yaml"))
    for words in ("arch-too-old-for-toolkit", "SMs        6.0", "Recipe    pytorch-2.6-debian", "Requires  pytorch"):
        assert words in output
