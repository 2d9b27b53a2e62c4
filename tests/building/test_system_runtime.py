"""Code from a new GCC, linked for CentOS 7's libstdc++, in one process with code that uses that library."""

import re
import subprocess

import pytest

from mlkiln.base.paths import Home
from mlkiln.building.system_runtime import system_runtime

pytestmark = pytest.mark.toolchain

# Between them, its lines need much that came after GCC 4.8.
LIBRARY = """\
#include <charconv>
#include <condition_variable>
#include <filesystem>
#include <future>
#include <random>
#include <sstream>
#include <stdexcept>
#include <vector>
std::string describe(const std::string& given, volatile __int128 n) {
  std::stringstream text;
  char digits[32];
  text << given << std::filesystem::path("a/b.txt").extension().string() << long(n / (n - 4)) << long(n % (n - 4));
  text << std::string(digits, std::to_chars(digits, digits + 32, 0.25).ptr);
  std::random_device()();
  try { std::vector<int>(1).at(2); } catch (const std::out_of_range&) { text << "!"; }
  return std::stringstream(std::move(text)).str();
}
std::string empty() { return {}; }
void fail() { std::async(std::launch::async, [] { throw std::runtime_error("thrown"); }).get(); }
"""
PROGRAM = """\
#include <iostream>
#include <stdexcept>
#include <string>
std::string describe(const std::string&, __int128), empty();
void fail();
int main() {
  std::cout << describe(empty() + "x", 7);
  try { fail(); } catch (const std::runtime_error& error) { std::cout << error.what(); }
}
"""
# libstdc++'s "ABI Policy and Guidelines", for GCC 4.8.
CENTOS_7 = {"GLIBCXX": (3, 4, 19), "CXXABI": (1, 3, 7), "GCC": (4, 8, 0)}


def too_new(tree, path):
    needs = subprocess.run([tree / "bin/readelf", "-V", path], capture_output=True, text=True, check=True).stdout
    found = re.findall(r"Name: (GLIBCXX|CXXABI|GCC)_([\d.]+)", needs)
    assert found
    return {family for family, version in found if tuple(map(int, version.split("."))) > CENTOS_7[family]}


def test_it_needs_nothing_new_and_shares_strings_and_exceptions(hello, glibc217, tmp_path):
    runtime = system_runtime((hello.tree / "gcc").resolve(), "3.4.19", Home(tmp_path / "home"))
    (tmp_path / "library.cpp").write_text(LIBRARY)
    (tmp_path / "program.cpp").write_text(PROGRAM)

    def gxx(*args):
        argv = [hello.tree / "bin/g++", "-D_GLIBCXX_USE_CXX11_ABI=0", "-std=c++17", "-pthread", *args]
        subprocess.run(argv, cwd=tmp_path, check=True)

    gxx("-O2", "-fPIC", "-c", "library.cpp")
    gxx("-shared", "library.o", "-o", "plain.so")
    gxx("-shared", "library.o", f"-L{runtime}", "-Wl,-z,defs", "-o", "libold.so")
    gxx("program.cpp", f"-L{runtime}", "-L.", "-lold", "-Wl,-rpath,$ORIGIN", "-o", "program")
    assert too_new(hello.tree, tmp_path / "plain.so") == {"GLIBCXX", "CXXABI"}
    assert too_new(hello.tree, tmp_path / "libold.so") == set()
    assert glibc217.run("./program", cwd=tmp_path).stdout == "x.txt210.25!thrown"
