import json

import jsonschema
import pytest
import yaml

from mlkiln.base.errors import BadInput
from mlkiln.catalog.model import load_catalog
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.profile import read_profile
from mlkiln.machine.target import describe_target
from mlkiln.options import TargetOptions
from mlkiln.recipe.schema import profile_schema

SCHEMA = jsonschema.Draft202012Validator(profile_schema())


def describe(**flags):
    return describe_target(TargetOptions(**flags), load_catalog())


def test_unquoted_versions_from_windows(write):
    text = "gpus:\n  - {name: Tesla K80, sm: 6.0}\ndriver: 440.100\nglibc: 2.20\npython: 3.10\ncpu: Haswell\n"
    assert read_profile(write(text.replace("\n", "\r\n").encode("utf-8-sig"))) == Target(
        gpus=(Gpu(name="Tesla K80", sm="6.0"),), driver="440.100", glibc="2.20", python="3.10", cpu="haswell"
    )
    SCHEMA.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("text", "sms", "ptx"),
    [
        ("gpus: [Tesla P100-PCIE-16GB, 70, sm_75, 8.6]", "6.0 7.0 7.5 8.6", ""),
        ("gpus: P100", "6.0", ""),
        ("gpus: 6.0;7.0+PTX", "6.0 7.0", "7.0"),
        ("gpus: {name: Tesla K40m}", "3.5", ""),
        ("gpus: [{sm: COMPUTE_90a}, {sm: Pascal}]", "9.0a 6.0 6.1", ""),
        ("gpus: [{name: NVIDIA A100 Rev. 7 (spare)}, {name: Volta}]", "8.0 7.0", ""),
        ("gpus: [{name: T4, sm: }, {name: T4, sm: ''}, {name: T4, sm: N/A}]", "7.5 7.5 7.5", ""),
        ("gpus: [{name: GeForce GT 730, sm: 3.5}]\nptx: sm_35", "3.5", "3.5"),
    ],
)
def test_gpus_in_every_form(write, text, sms, ptx):
    target = read_profile(write(text))
    assert ([gpu.sm for gpu in target.gpus], list(target.ptx)) == (sms.split(), ptx.split())
    SCHEMA.validate(yaml.safe_load(text))


@pytest.mark.parametrize("text", ["", "# none\n", "{}", "gpus:\ndriver: ~\nglibc: ''\ncpu: unknown\nformat:\n"])
def test_empty_is_unknown_and_is_not_filled_in_from_the_builder(write, text):
    assert describe(target=write(text)) == Target()


def test_the_json_of_detect_is_a_profile(write, mlkiln):
    described = mlkiln.ok("detect").data
    assert read_profile(write(json.dumps(described, indent="\t"), "node.json")).glibc == described["glibc"]
    SCHEMA.validate(described)


@pytest.mark.parametrize(
    ("marked", "told"),
    [
        ("glibc: 2.17\n^drivr: 440", "Did you mean driver?"),
        ("glibc: 2.17\n^drivr:\n", "Did you mean driver?"),
        ("gpus:\n  - {^nam: K80}", "Did you mean name?"),
        ("gpus: {^nam: K80}", "Did you mean name?"),
        ("gpus:\n  - {name: K80, ^sm:3.7}", "space after the colon"),
        ("gpus:\n  - name: T4\n  - name: ^Tesla V1000", "V100"),
        ("gpus: [T4, ^Pascl]", "Pascal"),
        ("gpus: ^Pascl", "Pascal"),
        ("gpus: [{name: ^GeForce GT 730}]", "--arch"),
        ("gpus: [{name: T4, sm: ^7.4}]", "7.5"),
        ("gpus: [^{}]", "`name` or an `sm`"),
        ("gpus: [T4]\nptx: [^8.6]", "Add it to `gpus`"),
        ("cpu: ^hasswell", "Did you mean haswell"),
        ("driver: ^12.2", "CUDA Version"),
        ("glibc: ^2,17", "2.17"),
        ("glibcxx: ^6.0.19", "3.4.19"),
        ("python: ^3", "3.11"),
        ("python: ^[3.10]", "single value"),
        ("format: ^2\nnew-key: 1", "Upgrade"),
        ("^- P100", "key: value"),
    ],
)
def test_a_mistake_is_pointed_at(mistake, marked, told):
    assert told in mistake(read_profile, marked)


def test_the_schema_refuses_an_unknown_key():
    assert not SCHEMA.is_valid({"drivr": "440"})
    assert not SCHEMA.is_valid({"gpus": [{"nam": "K80"}]})


def test_a_flag_mends_the_key_that_it_overrides(write):
    target = describe(target=write("gpus: [{name: GeForce GT 730}]\nglibc: 2.31"), arch=["3.5"])
    assert (target.gpus, target.glibc) == ((Gpu(sm="3.5"),), "2.31")


@pytest.mark.parametrize(
    ("fact", "value", "texts"),
    [
        ("driver", "470", "470;R470;470.xx;nvidia-470"),
        ("driver", "440.33.01", "440.33.01;v440.33.01;440.33.01-0ubuntu1"),
        ("glibc", "2.17", "2.17;GLIBC_2.17;2.17-326.el7_9;manylinux_2_17;2.17.0"),
        ("python", "3.10", "3.10;310;cp310;py310;Python 3.10.14;python3.10"),
        ("cpu", "zen2", "zen2;znver2;Zen 2"),
        ("cpu", "x86_64_v3", "x86-64-v3;X86_64_V3"),
        ("cpu", "x86_64", "x86-64;amd64"),
    ],
)
def test_single_facts_in_flags(write, fact, value, texts):
    assert {getattr(describe(target=write(""), **{fact: text}), fact) for text in texts.split(";")} == {value}


def test_a_bad_flag_is_named(write):
    with pytest.raises(BadInput, match="--glibc: 'centos7'"):
        describe(target=write(""), glibc="centos7")
