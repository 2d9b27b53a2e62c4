import json
import time
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from mlkiln.project.instructions import LARGEST_TEXT, InstallCommand, Instructions, Mention, read_instructions

NAMES = ("pytorch", "torch", "tensorflow", "timm", "numpy", "scikit-learn", "pytorch-lightning", "h5py", "apex")


def read(folder: Path, text: str | bytes, name: str = "README.md") -> Instructions:
    file = folder / name
    file.write_bytes(text.encode() if isinstance(text, str) else text)
    return read_instructions(file, NAMES)


def summary(instructions: Instructions) -> str:
    parts = []
    for command in instructions.commands:
        words = [command.tool, *command.packages]
        words += [f"list:{name}" for name in command.lists]
        words += [f"folder:{name}" for name in command.folders]
        words += [f"page:{url}" for url in command.pages]
        parts.append(" ".join(words))
    return " | ".join(parts)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("$ sudo -H pip3 install -U 'a>=1' b<2 c[x]  # d", "pip a>=1 b<2 c[x]"),
        ("(work) $ python3.7 -m pip install a == 1.2 > log.txt 2>&1", "pip a==1.2"),
        ("pip install a \\\n  # why\n  b -f https://x.test/a.html", "pip a b page:https://x.test/a.html"),
        ("!pip install -qr lists/a.txt; uv pip install b", "pip list:lists/a.txt | pip b"),
        ("pip install a==1+${CUDA} b -f https://x.test/{cu}/i.html <your package> c", "pip b c"),
        ("pip install -e git+https://x.test/a.git@v1#egg=a", "pip git+https://x.test/a.git@v1#egg=a"),
        ('pip install -v --global-option "--cuda_ext" -e ".[dev]" ./ops', "pip folder:. folder:ops"),
        ("cd ops && python setup.py build develop && cd ..\npip install -r r.txt", "pip folder:ops | pip list:r.txt"),
        ("(cd a; pip install .)\npushd b\npopd\npip install .", "pip folder:a | pip folder:."),
        ("conda create -n x python=3.8 numpy -y -c forge", "conda python=3.8 numpy"),
        ("conda env create -f e.yml\nmamba install --file s.txt", "conda list:e.yml | conda list:s.txt"),
        ("pip install a, b.", "pip a b"),
        ("conda env create", "conda list:environment.yml"),
        ("apt-get update && DEBIAN_FRONTEND=x apt-get -y install libgl1 g++", "system libgl1 g++"),
        ("pip uninstall a\nconda activate b\n# pip install c\necho pip install d\npip install $X", ""),
        ("git clone --depth 1 https://x.test/me/it.git\ncd it/ops\npip install .", "pip folder:ops"),
        ("git clone https://x.test/n/apex\ncd apex\npip install .\ncd ..\npip install -r r.txt", "pip list:r.txt"),
        ("cd /opt/other\npip install . a\npip install -r ../../r.txt", "pip a"),
    ],
)
def test_commands(tmp_path, lines, expected):
    assert summary(read(tmp_path, f"```sh\n{lines}\n```\n")) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("CUDA_VISIBLE_DEVICES=0,1 nohup python -u train.py --config c.py &", "train.py"),
        ("python -m a.b --config c.py", "a/b.py"),
        ("python -m torch.distributed.launch --nproc_per_node <how many> tools/test.py", "tools/test.py"),
        ("torchrun --nproc_per_node 2 -m a.b", "a/b.py"),
        ("accelerate launch --config_file a.yaml t.py; deepspeed --num_gpus=2 u.py", "t.py u.py"),
        ("srun -p gpu mpirun -np 4 python t.py", "t.py"),
        ("cd a && bash run.sh && ./b.sh", "a/run.sh a/b.sh"),
        ("jupyter notebook demo.ipynb", "demo.ipynb"),
        ("python <script>.py; python -m venv e; python -c 'import a.py'; vim a.py\nmodel.py  # the model", ""),
    ],
)
def test_scripts(tmp_path, line, expected):
    assert read(tmp_path, f"~~~\n{line}\n~~~\n").scripts == tuple(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We used PyTorch 1.2, Python3.6 and CUDA 10.", "pytorch==1.2.* python==3.6.* cuda==10.*"),
        ("- **PyTorch** 1.2.x\n- timm: `0.4.12`\n- h5py version 2.10", "pytorch==1.2.* timm==0.4.12 h5py==2.10.*"),
        ("[PyTorch](https://x.test/1.0) (>= 1.8), numpy 1.8+, timm v0.5 or later", "pytorch>=1.8 numpy>=1.8 timm>=0.5"),
        ("* python ≥ 3.7, <3.10\n* scikit_learn == 0.21.3", "python>=3.7,<3.10 scikit-learn==0.21.3"),
        ("TensorFlow 1.13 or 1.14. It doesn't run on TensorFlow 2.1.", "tensorflow>=1.13,<1.15"),
        ("[timm]((https://x.test/)) v0.4.1", "timm==0.4.1"),
        ("Python 2.7 or 3.5+", "python>=3.5"),
        ("Python 3.8 + PyTorch 1.9", "python==3.8.* pytorch==1.9.*"),
        ("PyTorch Lightning 1.5 and `torch==1.8.0+cu111`", "pytorch-lightning==1.5.* torch==1.8.0+cu111"),
        ("![](https://x.test/badge/python-3.7%2B-blue.svg)", "python>=3.7"),
        ("```\nPython >= 3.5, numpy == 1.16.0\n# CUDA 9.2\npip install timm==0.3.2\n```", "python>=3.5 numpy==1.16.0"),
        ("| Package | Version |\n|-|-|\n| numpy | 1.19 |", "numpy==1.19.*"),
        ("| Python | PyTorch |\n|-|-|\n| 3.8 | 1.10 |", "python==3.8.* pytorch==1.10.*"),
        ("| Port | Top-1 |\n|-|-|\n| PyTorch | 76.1 |\n| ours, TensorFlow 1.4 | 75.2 |", ""),
        ("It beats PyTorch 1.5x, numpy 3 times and timm 2.5%. See https://x.test/python3.6/ or MyPython 2.1.", ""),
        ("# A\ntitle={PyTorch 2.0 for all},\n## Acknowledgements\nA port of code for TensorFlow 0.12", ""),
    ],
)
def test_mentions(tmp_path, text, expected):
    mentions = read(tmp_path, text).mentions
    assert [mention.name + mention.specifier for mention in mentions] == expected.split()
    assert all(SpecifierSet(mention.specifier) for mention in mentions)


def test_a_document_with_every_kind_of_code(tmp_path):
    text = """\
=======
Red Fox
=======
Needs Python 3.7. Get the rest with ``pip install a``, or type "pip install -r r.txt" at a prompt.

.. code-block:: bash

    cd ops
    # this compiles
    python setup.py install

Then run `demo.py`. The layers are in `net.py`.

> python train.py
pip install b and wait
"""
    found = read(tmp_path, b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\xff", "README.rst")
    assert found.title == "Red Fox"
    assert summary(found) == "pip a | pip list:r.txt | pip folder:ops | pip b"
    assert [command.line for command in found.commands] == [4, 4, 10, 15]
    assert found.mentions == (Mention(4, "python", "==3.7.*"),)
    assert found.scripts == ("demo.py", "train.py")


def test_only_the_projects_own_clone_is_the_top(tmp_path):
    text = "# Fox: a model\n```\ngit clone https://x.test/a/lib\ncd lib\npip install -e .\n```\n"
    text += "`git clone https://x.test/b/fox.git`\n```\ncd fox\npip install -r r.txt\n```\n"
    assert summary(read(tmp_path, text)) == "pip list:r.txt"


def test_lines_that_each_start_at_the_top(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    assert read(tmp_path, "```\ncd a && python t.py\ncd b && python t.py\n```").scripts == ("a/t.py", "b/t.py")


def test_a_dockerfile(tmp_path):
    text = """\
ARG TORCH="1.7.1"
FROM --platform=linux/amd64 pytorch/pytorch:${TORCH}-cuda11.0-cudnn8-devel AS base
FROM tensorflow/tensorflow:1.15.2-gpu-py3
FROM nvcr.io/nvidia/pytorch:21.05-py3
FROM nvidia/cuda:10.1-cudnn7-devel
FROM python:3.7
WORKDIR /app
COPY lists/r.txt /tmp/
RUN --mount=type=cache,target=/c apt-get install -y \\
    libsndfile1 \\

 && cd ops && pip install -r /tmp/r.txt .
CMD ["python", "serve.py"]
"""
    found = read(tmp_path, text, "Dockerfile.gpu")
    assert found.commands == (
        InstallCommand(9, "system", ("libsndfile1",), (), (), ()),
        InstallCommand(9, "pip", (), ("lists/r.txt",), ("ops",), ()),
    )
    stated = " ".join(mention.name + mention.specifier for mention in found.mentions)
    assert stated == "pytorch==1.7.1 cuda==11.0.* tensorflow==1.15.2 cuda==10.1.* python==3.7.*"
    assert found.scripts == ("serve.py",)


def test_a_notebook(tmp_path):
    source = ["import os\n", "!cd a && pip install .\n", "%cd b\n", "%pip install -r r.txt c"]
    cells = [{"cell_type": "markdown", "source": ["!pip install no"]}, {"cell_type": "code", "source": source}]
    text = json.dumps({"cells": cells}, indent=1)
    found = read(tmp_path, text, "demo.ipynb")
    assert summary(found) == "pip folder:a | pip c list:b/r.txt"
    assert "%pip install" in text.split("\n")[found.commands[1].line - 1]
    assert read(tmp_path, '{"cells": [1]}', "bad.ipynb").commands == ()


def test_a_shell_script(tmp_path):
    found = read(tmp_path, 'cd "$(dirname "$0")"\nfor s in 1 2; do python t.py --seed $s; done\n', "run.sh")
    assert found.scripts == ("t.py",)


@pytest.mark.parametrize("piece", ["[", "<a", " ", "a/", "python 1.", "{"])
def test_a_huge_file_is_read_quickly(tmp_path, piece):
    line = "run " + piece * (9000 // len(piece)) + "\n"
    text = "pip install a\n" + line * (2 * LARGEST_TEXT // len(line)) + "pip install b\n"
    start = time.process_time()
    assert summary(read(tmp_path, text)) == "pip a"
    assert time.process_time() - start < 3
