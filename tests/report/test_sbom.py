import json
import zipfile
from importlib.resources import files

import pytest
from jsonschema import Draft7Validator
from referencing import Registry, Resource

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import write_text
from mlkiln.building.wheel.sbom import write_sbom
from mlkiln.lock.model import Lock


def schema_errors(bom):
    folder = files("cyclonedx.schema") / "_res"
    names = ("bom-1.6.SNAPSHOT.schema.json", "spdx.SNAPSHOT.schema.json", "jsf-0.82.SNAPSHOT.schema.json")
    schemas = {name: json.loads((folder / name).read_bytes()) for name in names}
    base = schemas[names[0]]["$id"].rpartition("/")[0]
    registry = Registry().with_resources((f"{base}/{n}", Resource.from_contents(s)) for n, s in schemas.items())
    return [error.message for error in Draft7Validator(schemas[names[0]], registry=registry).iter_errors(bom)]


def uses(bom):
    return {each["name"]: (each["scope"], each["properties"][0]["value"]) for each in bom["components"]}


@pytest.mark.toolchain
def test_a_wheels_bill_is_valid_and_tells_bundled_from_build_only(hello):
    with zipfile.ZipFile(hello.wheel) as wheel:
        bom = json.loads(wheel.read("hello_cuda-1.0.0+cu124.dist-info/sboms/mlkiln.cdx.json"))
        libraries = {name for name in wheel.namelist() if name.startswith("hello_cuda.libs/")}
    assert schema_errors(bom) == []
    assert schema_errors(bom | {"components": [{"type": "library", "name": "a", "scope": "bundled"}]})
    assert bom["metadata"]["component"]["purl"] == "pkg:pypi/hello-cuda@1.0.0%2Bcu124"
    assert uses(bom)["hello-cuda"] == ("required", "source")
    assert uses(bom)["libstdcxx"] == uses(bom)["cuda-cudart-static_linux-64"] == ("required", "bundled")
    assert uses(bom)["cmake"] == uses(bom)["cuda-nvcc-tools"] == ("excluded", "build")
    assert libraries < {entry["value"] for each in bom["components"] for entry in each["properties"]}
    references = [each["bom-ref"] for each in bom["components"]]
    assert len(set(references)) == len(references)


def test_patches_debians_libraries_and_libraries_of_no_package(bench):
    def artifact(number, kind, name, file):
        return Artifact(kind=kind, name=name, file=file, version=name and "1:2+x", sha256=f"{number:x}" * 64)

    bench.replan(patches=(artifact(1, "local", "", "fix.patch"),))
    cuda = [artifact(n, "debian", name, f"{name}.deb") for n, name in enumerate(("libcublaslt11", "libcublas11"), 2)]
    lock = Lock(plan=bench.lock.plan, packages={"cuda": cuda, "checks": [artifact(4, "pypi", "numpy", "numpy.whl")]})
    for name in ("cuda/lib64/libcublas.so.11", "stage/a.libs/libcublas.so.11", "stage/a.libs/libown-0123abcd.so"):
        write_text(bench.tree / name, "")
    write_text(bench.tree.stage / "a-1.dist-info/METADATA", "Name: a\nVersion: 1\n")
    write_sbom(bench.tree.stage, lock, [])
    bom = json.loads((bench.tree.stage / "a-1.dist-info/sboms/mlkiln.cdx.json").read_text())
    assert schema_errors(bom) == []
    assert uses(bom) == {
        "hello-cuda": ("required", "source"),
        "fix.patch": ("required", "patch"),
        "libcublas11": ("required", "bundled"),
        "libcublaslt11": ("excluded", "build"),
        "numpy": ("excluded", "check"),
        "libown.so": ("required", "bundled"),
    }
