"""The back ends that a recipe can name, and what planning and the stages must know of each."""

from dataclasses import dataclass
from typing import Literal

BackendName = Literal["cmake", "pytorch", "scikit-build", "torch-extension", "pep517"]


@dataclass(frozen=True, kw_only=True)
class BackendTraits:
    # CMake's ninja files know which headers each file read, so files can be grouped, and an edit recompiles few.
    is_driven_by_cmake: bool
    runs_its_own_compilers: bool = False  # mlkiln's wrappers then hold them to the plan
    finds_packages: bool = True  # False: it is told of each dependency by name, and must not find any by itself


TRAITS: dict[str, BackendTraits] = {
    "cmake": BackendTraits(is_driven_by_cmake=True),
    "pytorch": BackendTraits(is_driven_by_cmake=True, finds_packages=False),
    "scikit-build": BackendTraits(is_driven_by_cmake=True),
    "torch-extension": BackendTraits(is_driven_by_cmake=False),
    "pep517": BackendTraits(is_driven_by_cmake=False, runs_its_own_compilers=True),
}
