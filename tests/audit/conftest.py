"""Wheels and installations made of the workshop's libraries."""

import zipfile
from pathlib import Path

import pytest


def _files(name, version, members, requires=(), tag="cp311-cp311-manylinux_2_17_x86_64"):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    metadata = f"Name: {name}\nVersion: {version}\n" + "".join(f"Requires-Dist: {each}\n" for each in requires)
    package = name.partition("-")[0]
    files = {f"{info}/METADATA": metadata, f"{info}/WHEEL": f"Tag: {tag}\n"}
    files[f"{package}/__init__.py"] = "raise SystemExit('the audited code was run')"
    return {place: each.read_bytes() if isinstance(each, Path) else each for place, each in (files | members).items()}


@pytest.fixture
def wheel(tmp_path):
    def pack(name, version, members, **more):
        path = tmp_path / f"{name}-{version}.whl"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for place, content in _files(name, version, members, **more).items():
                archive.writestr(place, content)
        return path

    return pack


@pytest.fixture
def install(wheel):
    def unpack(prefix, *args, **more):
        site = prefix / "lib/python3.11/site-packages"
        with zipfile.ZipFile(wheel(*args, **more)) as archive:
            archive.extractall(site)
        return site

    return unpack
