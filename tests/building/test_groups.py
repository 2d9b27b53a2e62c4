"""Files that share a compiler run give the program that they give alone."""

import subprocess
import uuid

import pytest
from support.projects import CPU_ONLY, c_project, compiles, value_of

from mlkiln.building.groups.outline import outline_of


def outline(tmp_path, text):
    (path := tmp_path / f"{uuid.uuid4()}.cpp").write_text(text)
    return outline_of(path, [])


@pytest.mark.parametrize(
    ("earlier", "later", "may_share"),
    [
        ("int a() { return 1; }", "int a(); int b() { return a(); }", True),
        ("static int f(int) { return 1; }", "static int f(long); int b() { return f(1); }", False),
        ("namespace n { namespace { int f(int); } }", "namespace n { int b() { return f(1); } }", False),
        ("int f(int) { return 1; }", "static int f(long) { return 2; }", False),
        ("static int size = 1;", "int b(V v, V *p) { return v.size() + p->size() + std::size(v); }", True),
        ("static int f(int);", '// f(1)\nconst char *b = "f(1)", *c = R"x(f")x"; /* f */', True),
        ("static int f(int);", "#define CALL f(1)\nint b = CALL;", False),
        ("const int limit = 1'000; int a;", "int b = limit;", False),
        ("static int low = 1 << 2, *high = 0;", "int b = high;", False),
        ("static int low[] = {1}, high{2};", "int b = high;", False),
        ("static auto low = make<A, B>(), high = 2;", "int b = high;", False),
        ("static int low = other + last;", "int b = other + last;", True),
        ("enum { low, high = 2 };", "int b = high;", False),
        ("enum class Level { low, high };", "int b = high;", True),
        ("template <class T = V<int>> struct Box final : Base<T> {};", "Box b;", False),
        ("template <class T> V<T, U> make(T) { return {}; }", "T b(U);", True),
        ("struct Graph;", "Graph *b;", True),
        ("typedef long Index;", "Index b;", False),
        ("using Index = long;", "using Index = long; Index b;", True),
        ("using Index = long;", "using Index = int; Index b;", False),
        ("using std::abs;", "int b = abs(1.5);", False),
        ("namespace py = pybind11;", "namespace py = pybind11; py::object b;", True),
        ("using namespace std;", "int b;", False),
        ("int a;", "using namespace std;", True),
        ("int a() { using namespace std; static int f; return f; }", "int b = f();", True),
        ('extern "C" { static int f(); }', "int b = f();", False),
        ("PUSH_WARNINGS(1) namespace n { static int f(); }", "int b = f();", False),
        ("__global__ void __launch_bounds__(32) kernel(int *p) {}", "void b() { kernel<<<1, 1>>>(0); }", False),
    ],
)
def test_files_are_kept_apart_if_a_name_could_change_its_meaning(tmp_path, earlier, later, may_share):
    assert outline(tmp_path, earlier).may_precede(outline(tmp_path, later)) == may_share


@pytest.mark.parametrize(
    "text",
    [
        "#pragma pack(1)\n",
        '#pragma GCC optimize("fast-math")\n',
        "int main() {}",
        "const char *name = __BASE_FILE__;",
        "static bool operator<(A, A);",
        "#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n}",
        '#include "absent.cpp"\n',
    ],
)
def test_some_files_stay_alone(tmp_path, text):
    assert outline(tmp_path, text) is None


# Each of these would compile without a word in one file with those before it, and return another number.
TRAPS = {
    "a_macro.cpp": "#define LEAKED 1\nint a() { return 1; }",
    "b_tests_it.cpp": "#ifdef LEAKED\nint b() { return 0; }\n#else\nint b() { return 2; }\n#endif",
    "c_header.cpp": '#include "config.h"\nint c() { return 4; }',
    "d_tests_that.cpp": "#if CONFIGURED\nint d() { return 0; }\n#else\nint d() { return 8; }\n#endif",
    "e_local.cpp": "static int pick(int) { return 16; }\nint e() { return pick(1); }",
    "f_overloads_it.cpp": "static int pick(long) { return 32; }\nint f() { return pick(1); }",
    "g_sets_a_header.cpp": '#define WIDE\n#include "config.h"\nint g() { return sizeof(Word) * 8; }',
    "h_unguarded.cpp": '#include "unguarded.h"\nint h() { return 128; }',
    "i_unguarded.cpp": '#include "unguarded.h"\nint i() { return 256; }',
    "j_file.cpp": '#include <cstring>\nint j() { return std::strcmp(__FILE__, "../src/j_file.cpp") ? 0 : 512; }',
    "config.h": "#pragma once\n#define CONFIGURED 1\n#ifdef WIDE\n#define Word long\n#else\n#define Word char\n#endif",
    "unguarded.h": "struct Once {};",
    "sum.cpp": "int a(), b(), c(), d(), e(), f(), g(), h(), i(), j();\n"
    'extern "C" int sum() { return a() + b() + c() + d() + e() + f() + g() + h() + i() + j(); }',
}


def project(tmp_path, **groups):
    files = {name: text + "\n" for name, text in TRAPS.items()}
    code = "int sum(void);\nint value(void) { return sum(); }"
    return c_project(tmp_path, code, files=files, groups={"files": ["*"]} | groups)


@pytest.mark.toolchain
@pytest.mark.slow
def test_groups_change_no_result_and_follow_edits(kiln, tmp_path):
    recipe = project(tmp_path)
    first = kiln.build("--recipe", recipe, target=CPU_ONLY)
    assert value_of(first.wheel, tmp_path) == 1023
    assert len(compiles(first.tree)) <= 4  # of thirteen files
    apart = "Compiled outside its group: ../src/d_tests_that.cpp ../src/i_unguarded.cpp"
    assert apart in (first.out / "build.log").read_text()
    again = subprocess.check_output([first.tree / "python/bin/ninja", "-n"], cwd=first.tree / "build", text=True)
    assert "no work to do" in again
    built = first.wheel.read_bytes()
    for flags in ([], ["--no-cache"]):
        assert kiln.build("--recipe", recipe, "--rebuild", *flags, target=CPU_ONLY).wheel.read_bytes() == built

    for name, text, total in [
        ("h_unguarded.cpp", '#include "unguarded.h"\nint h() { return 0; }', 895),  # in the group
        ("i_unguarded.cpp", '#include "unguarded.h"\nint i() { return 0; }', 639),  # taken out of it
        ("c_header.cpp", "static int pick(char) { return 0; }\nint c() { return pick(1); }", 635),  # forms it anew
    ]:
        (tmp_path / "tiny-source" / name).write_text(text + "\n")
        assert value_of(kiln.build("--recipe", recipe, target=CPU_ONLY).wheel, tmp_path) == total


@pytest.mark.toolchain
@pytest.mark.slow
def test_a_group_that_is_partly_cached_keeps_the_cost_of_the_whole(kiln, tmp_path):
    def last_row():
        (history,) = (kiln.home / "history").glob("tiny*.groups.tsv")
        return [row for row in history.read_text().splitlines() if row.endswith("/a_macro.cpp.o")][-1]

    recipe = project(tmp_path)
    kiln.build("--recipe", recipe, "--no-cache", target=CPU_ONLY)
    kiln.build("--recipe", recipe, "--rebuild", target=CPU_ONLY)
    whole = last_row()
    (tmp_path / "tiny-source/d_tests_that.cpp").write_text(f"// {tmp_path}\n{TRAPS['d_tests_that.cpp']}\n")
    edited = kiln.build("--recipe", recipe, target=CPU_ONLY)
    assert ("a_macro.cpp.o", "miss") in compiles(edited.tree)[-2:]
    assert last_row() == whole


@pytest.mark.toolchain
def test_a_members_own_error_is_shown_as_its_own(kiln, tmp_path):
    recipe = project(tmp_path)
    (tmp_path / "tiny-source/c_header.cpp").write_text("int c() { return undeclared; }\n")
    answer = kiln("build", "--recipe", recipe, *CPU_ONLY)
    assert answer.status == 1
    assert "c_header.cpp:1:18: error" in answer.error
    assert "group-" not in answer.error


@pytest.mark.toolchain
def test_cuda_files_keep_their_kernels(kiln, tmp_path):
    kernel = "__global__ void kernel_{0}(int *p) {{ *p = 1; }}\nvoid run_{0}(int *p) {{ kernel_{0}<<<1, 1>>>(p); }}\n"
    files = {f"{name}.cu": kernel.format(name) for name in "xyz"}
    files["x.cu"] += '#include "config.h"\n'
    files["y.cu"] += (
        '#ifdef CONFIGURED\n#define PLACE 0\n#else\n#define PLACE 7\n#endif\nextern "C" int y() { return PLACE; }\n'
    )
    cmake = """
        enable_language(CUDA)
        target_sources(tiny PRIVATE x.cu y.cu z.cu)
        set(CMAKE_CUDA_FLAGS "-Werror cross-execution-space-call -Xcompiler -Wall")
    """
    code = "int y(void);\nint value(void) { return y(); }"
    recipe = c_project(
        tmp_path, code, files=files | {"config.h": "#define CONFIGURED\n"}, cmake=cmake, groups={"files": ["*.cu"]}
    )
    built = kiln.build("--recipe", recipe)
    assert value_of(built.wheel, tmp_path) == 7
    assert [name for name, _ in compiles(built.tree) if name.endswith(".cu.o")] == ["x.cu.o"]
    assert "outside its group: ../src/y.cu\n" in (built.out / "build.log").read_text()
    library = (built.tree / "build/libtiny.so").read_bytes()
    assert all(f".nv.info._Z8kernel_{name}Pi".encode() in library for name in "xyz")  # a section of the GPU's code
