"""The logs in logs/, and the signature files themselves."""

import io
import random
import re
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import yaml
from support import CHECKOUT

from mlkiln.cli import program
from mlkiln.cli.command import Command
from mlkiln.explain import explain_stream, templates
from mlkiln.explain.model import load_signatures
from mlkiln.explain.wording import wordings
from mlkiln.options import parse_options

FILES = sorted((Path(__file__).parent / "logs").glob("*.yaml"))
CASES = [case for path in FILES for case in yaml.safe_load(path.read_text(encoding="utf-8"))]
CAUSES = load_signatures().causes


def explain(text):
    return explain_stream(io.BytesIO(text.encode()))


def least_values(signature):
    """What each of its wordings fills, with nothing else known."""
    context = load_signatures().context
    texts = signature.says or context.lacking[signature.lacks]
    for blanks in {frozenset(wording.regex.groupindex) for wording in wordings(texts, context.kinds)}:
        yield dict.fromkeys(blanks, "8.0") | signature.implies


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.get("name") or case["source"].split("/", 3)[3])
def test_log(case):
    findings = explain(case["log"])
    expected = [] if case["cause"] == "none" else [case["cause"], *case.get("then", [])]
    assert [finding.cause for finding in findings] in (expected, [case.get("also")])
    for finding in findings[:1]:
        for words in case.get("says", []):
            assert words in f"{finding.summary} {finding.fix} {finding.command}"
        for words in case.get("never", []):
            assert words not in f"{finding.fix} {finding.command}"
        assert finding.line == case.get("line", finding.line)
        assert finding.certain == case.get("certain", True)
        quoted = case["log"].split("\n")[finding.line - 1].split()[-1]
        assert quoted in finding.evidence or finding.evidence.endswith("...")


def test_every_cause_has_a_log_and_is_in_the_manual():
    assert {case["cause"] for case in CASES} == {*CAUSES, "none"}
    manual = (CHECKOUT / "docs/reference/causes.md").read_text().partition("<!-- end -->")[0]
    listed = re.findall(r"^\| `([a-z0-9]+(?:-[a-z0-9]+)+)` \|", manual, re.MULTILINE)
    assert sorted(listed) == sorted(CAUSES)


SITUATIONS = [
    {},
    {
        "framework": "pytorch",
        "uses_torch": "yes",
        "collected": "ops",
        "gpu_sm": "6.0",
        "driver": "440.33",
        "glibc": "2.17",
    },
    {"framework": "pytorch", "at_run_time": "yes", "torch": "1.9.0"},
    {"python_project": "yes", "module": "a;b/_C.so", "resolved": "a b;$(c)"},
    {"framework": "mxnet"},
    {"framework": "pytorch", "builds_torch": "yes"},
    {"framework": "tensorflow", "driver": "440.33", "driver_cuda": "10.2"},
    {"framework": "pytorch", "under_run": "yes", "uses_torch": "yes"},
]


@cache
def with_phrases(items):
    return templates.with_phrases(dict(items))


def test_every_command_is_valid_shell_and_mlkiln_takes_it(monkeypatch):
    commands = {finding.command for case in CASES for finding in explain(case["log"]) if finding.command}
    for cause in CAUSES.values():
        for signature in cause.signatures:
            text = cause.command if signature.command is None else signature.command
            if "{" not in text:
                commands.add(text)
                continue
            least = next(least_values(signature))
            for situation in SITUATIONS:
                command = templates.render(text, with_phrases(frozenset((least | situation).items())))
                assert not ("under_run" in situation and "mlkiln run" in command)
                commands.add(command)
    subprocess.run(["sh", "-n"], input="\n".join(commands), text=True, check=True)
    ours = [command for command in commands if command.startswith("mlkiln ")]
    assert {command.split()[1] for command in ours} == {"audit", "build", "detect", "install", "plan", "run"}

    monkeypatch.setattr(Command, "run", lambda command, given: parse_options(command.options, given) and 0)
    monkeypatch.setattr(program, "present", lambda run, as_json: run())
    for command in ours:
        assert not re.search(r"[;$<>|&]", re.sub(r"'[^']*'", "", command)), command
        monkeypatch.setattr(sys, "argv", shlex.split(command))
        with pytest.raises(SystemExit, match="0"):
            program.main()


@pytest.mark.parametrize("name", CAUSES)
def test_wordings_compile_and_texts_render_with_only_what_the_wording_fills(name):
    cause, kinds = CAUSES[name], load_signatures().context.kinds
    assert set(cause.explains) <= set(CAUSES)
    for signature in cause.signatures:
        around = signature.on_line + signature.near + signature.unless_near + signature.also_read
        assert all(wording.regex.pattern for wording in wordings(around, kinds))
        assert bool(signature.says) != bool(signature.lacks) and set(signature.explains) <= set(CAUSES)
        assert all(re.compile(pattern) for pattern in signature.names)
        for values in least_values(signature):
            templates.holds(signature.when, values)
            asked_for = {name: "7.0" for name in load_signatures().context.facts if f"{name} and" in signature.when}
            values = templates.with_phrases(asked_for | values)
            in_build = signature.in_build or cause.in_build
            texts = (signature.summary or cause.summary, signature.fix or cause.fix, in_build or cause.fix)
            for text in texts:
                assert re.fullmatch(r"\S.*[^ ]\.", templates.render(text, values)), (text, values)
            templates.render(signature.command or cause.command, values)


def test_logs_mixed_at_random_always_get_an_answer():
    """Any fact may stand beside any error, and a failed build must not end in a traceback."""
    chance = random.Random(0)
    lines = [line for case in CASES for line in case["log"].splitlines()]
    for _ in range(60):
        text = "\n".join(chance.sample(lines, 25))
        text = re.sub(r"\d+", lambda digits: chance.choice([digits[0]] * 5 + ["0", "7", "99", "1" * 12]), text)
        assert all(finding.summary and finding.fix for finding in explain(text))


def test_no_blank_is_of_unbounded_length():
    """Or a long line would cost quadratic time."""
    for name, pattern in load_signatures().context.kinds.items():
        outside_classes = re.sub(r"\\.|\[[^\]]*\]", "x", pattern)
        assert not re.search(r"\*|(?<!\})\+|,\}", outside_classes), name


@pytest.mark.parametrize("cuda", ["", "10.2.89", "11.2.152", "11.8.89", "12.4.131", "12.9.86", "13.0.88"])
@pytest.mark.parametrize(
    "error",
    [
        'include/avx512fintrin.h(9146): error: identifier "__builtin_ia32_rndscaless_round" is undefined',
        "bits/std_function.h:435:145: error: parameter packs not expanded with '...':",
        "#error -- unsupported GNU version!",
        "#error C++17 is required",
    ],
)
def test_the_compiler_and_the_toolkit_in_use_are_never_the_advice(error, cuda):
    for gcc in range(5, 16):
        toolkit = f"-- The CUDA compiler identification is NVIDIA {cuda}\n" if cuda else ""
        (finding,) = explain(f"-- The CXX compiler identification is GNU {gcc}.4.0\n{toolkit}{error}\n")
        advice = f"{finding.fix} {finding.command}"
        assert not re.search(rf"((?:Use|with|at) GCC |gcc-|linux-64=){gcc}\b", advice), advice
        assert not cuda or f"CUDA {cuda[:4]} or newer" not in advice


@pytest.mark.parametrize(
    ("log", "in_use"),
    [
        ("MAX_JOBS=1\nc++: fatal error: Killed signal terminated program cc1plus", "MAX_JOBS=1"),
        ("numpy==1.26.4\nImportError: numpy.core.multiarray failed to import", "numpy<2"),
        ("torch 2.8.0+cu126 on Tesla P100\nCUDA error: no kernel image is available for execution", "cu126"),
    ],
)
def test_nor_is_any_other_setting_that_is_in_use(log, in_use):
    (finding,) = explain(log)
    assert in_use not in f"{finding.fix} {finding.command}"
