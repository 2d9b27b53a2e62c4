"""Advice goes by the framework that a log shows."""

import io
import re

import pytest

from mlkiln.explain import read_stream, templates
from mlkiln.explain.model import load_signatures

# What only a user of that framework can follow.
OWN_WORDS = {
    "pytorch": r"torch|cu126",
    "mxnet": r"mxnet",
    "tensorflow": r"tensorflow|keras|\bTF_",
    "jax": r"jax",
    "onnxruntime": r"onnx",
    "cupy": r"cupy",
    "paddle": r"paddle",
    "dgl": r"dgl",
}
# DGL is built for one torch, and ONNX Runtime can use the libraries that torch has loaded.
MAY_NAME = {"dgl": "pytorch", "onnxruntime": "pytorch"}
# As when the log has PyTorch's version too.
FACTS = {"gpu_sm": "6.0", "sm": "8.9", "torch": "1.9.0", "uses_torch": "yes", "name": "x", "driver_cuda": "11.4"}
FACTS |= {"needed": "9", "function": "f", "wanted": "x", "built_for": "37"}


def explain(text):
    return read_stream(io.BytesIO(text.encode()))


def is_for_any_framework(cause, signature):
    return not (cause.framework or "framework" in signature.implies or "framework ==" in signature.when)


@pytest.mark.parametrize("framework", OWN_WORDS)
def test_no_rule_gives_one_framework_the_advice_of_another(framework):
    assert set(OWN_WORDS) == set(load_signatures().frameworks.frameworks)
    others = "|".join(OWN_WORDS[name] for name in OWN_WORDS if name not in (framework, MAY_NAME.get(framework)))
    values = templates.with_phrases(FACTS | {"framework": framework})
    wrong = []
    for name, cause in load_signatures().causes.items():
        for signature in cause.signatures:
            if not is_for_any_framework(cause, signature):
                continue
            command = cause.command if signature.command is None else signature.command
            texts = (signature.summary or cause.summary, signature.fix or cause.fix, command)
            advice = " ".join(templates.render(text, values | signature.implies) for text in texts)
            has_no_recipe = framework not in ("pytorch", "mxnet")
            if re.search(others, advice, re.IGNORECASE) or (has_no_recipe and "--recipe" in advice):
                wrong.append((name, signature.says[:1] or signature.names))
    assert not wrong, "\n".join(map(str, wrong))


def test_the_nearest_framework_counts_however_long_the_log():
    filler = "step\n" * 200_000
    error = 'File "/env/site-packages/jax/_src/api.py", line 1\nno kernel image is available\n'
    (finding,) = explain(f"torch 2.1.0\n{filler}{error}").findings
    assert finding.facts["framework"] == "jax"


def test_the_only_framework_counts_however_far_away():
    (finding,) = explain("import tensorflow\n" + "step\n" * 200_000 + "Illegal instruction\n").findings
    assert finding.facts["framework"] == "tensorflow"


def test_noise_is_called_harmless_once_and_the_real_error_is_shown():
    noise = (
        "E cuda_dnn.cc:9342] Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN when one"
        " has already been registered\n"
        "W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT\n"
        "I cuda_executor.cc:901] successful NUMA node read from SysFS had negative value (-1)\n"
    )
    answer = explain(f"{noise}{noise}KeyError: 'lr'\n")
    assert [note.line for note in answer.harmless] == [1, 2, 3]
    assert "TensorRT is optional" in answer.harmless[1].why
    assert (answer.findings, answer.first_error.text) == ([], "KeyError: 'lr'")
