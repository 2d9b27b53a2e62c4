"""From glibc 2.41, dlopen refuses a library that asks for an executable stack."""

import io
import zipfile

import pytest
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile
from support.projects import CPU_ONLY, tiny_project

pytestmark = pytest.mark.toolchain


@pytest.mark.parametrize(("flags", "executable"), [("", False), ("-Wl,-z,execstack", True)])
def test_plain_assembly_makes_no_stack_executable_unless_the_recipe_asks(kiln, tmp_path, flags, executable):
    recipe = tiny_project(
        tmp_path,
        name="assembly",
        files={"one.cpp": "int one;\n", "bare.S": ".text\nbare: ret\n"},  # no .note.GNU-stack, as in oneDNN
        cmake="enable_language(ASM)\ntarget_sources(tiny PRIVATE bare.S)",
        env={"LDFLAGS": flags},
    )
    with zipfile.ZipFile(kiln.build("--recipe", recipe, "--rebuild", target=CPU_ONLY).wheel) as wheel:
        library = ELFFile(io.BytesIO(wheel.read("tiny/libtiny.so")))
    (stack,) = library.iter_segments("PT_GNU_STACK")
    assert bool(stack["p_flags"] & P_FLAGS.PF_X) == executable
