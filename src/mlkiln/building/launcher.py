"""Runs one compiler command for ninja: `python -IS launcher.py COMPILER ARG...`.

It makes the command independent of the build folder, waits until it fits in memory, passes it
through ccache, and records its time and peak memory.
It starts once for each source file, so it imports almost nothing.

Whatever `portable_command` returns is part of the ccache key: changing it empties every
user's compiler cache.
"""

import os
import resource
import sys
import time

_PATH_OPTIONS = ("", "-I", "-isystem=", "-isystem", "-iquote", "-include=")
GROUP_NOTE = ".group"  # beside the object of a member of a group
_ALL_HEADERS = {"-MMD": "-MD", "--generate-nonsystem-dependencies-with-compile": "--generate-dependencies-with-compile"}

# nvcc names a file's private symbols after its first external definition, or, if it has none, after the time and
# the process id. So every CUDA file gets one, from this header.
UNIT_HEADER = '__attribute__((visibility("hidden"))) char MLKILN_UNIT = 1;\n'


def relative_paths(args: list[str], folder: str, home: str) -> list[str]:
    """Rewrites paths under `home` relative to `folder`, so that __FILE__ names no build folder."""
    roots = []
    up = ""
    while (folder + "/").startswith(home + "/"):
        roots.append((folder + "/", up))
        folder, up = os.path.dirname(folder), up + "../"
    return [_relative(arg, roots) for arg in args]


def _relative(arg: str, roots: list[tuple[str, str]]) -> str:
    option, slash, rest = arg.partition("/")
    if slash and option in _PATH_OPTIONS:
        for root, up in roots:
            if f"/{rest}/".startswith(root):
                # Text only: normalising `..` would be wrong across the tree's symbolic links.
                return option + ((up + rest[len(root) - 1 :]).rstrip("/") or ".")
    return arg


def value_of(option: str, args: list[str]) -> str:
    return args[args.index(option) + 1] if option in args[:-1] else ""


def is_nvcc(compiler: str) -> bool:
    return os.path.basename(compiler) == "nvcc"


def knows_source_path(nvcc: str) -> bool:
    """Older toolkits, such as 11.2, reject --orig_src_path_name."""
    try:
        with open(os.path.join(os.path.dirname(nvcc), "cudafe++"), "rb") as front_end:
            return b"orig_src_path_name" in front_end.read()
    except FileNotFoundError:
        return True


def unit_options(folder: str, output: str) -> list[str]:
    """Includes UNIT_HEADER, which lies beside this script, with a name that no other object has."""
    import hashlib

    here = os.path.dirname(__file__)
    name = hashlib.sha256(os.fsencode(os.path.relpath(os.path.join(folder, output), here))).hexdigest()[:16]
    return ["-include", os.path.relpath(os.path.join(here, "unit.h"), folder), f"-DMLKILN_UNIT=mlkiln_unit_{name}"]


def portable_command(argv: list[str], folder: str, home: str) -> list[str]:
    """The command that gives the same object file in any folder."""
    compiler, args = argv[0], relative_paths(argv[1:], folder, home)
    # ccache takes a file's headers from the compiler's list, which must not leave out those of -isystem.
    args = [_ALL_HEADERS.get(arg, arg) for arg in args]
    if not is_nvcc(compiler):
        return [compiler, *args]
    # The host compiler is named by absolute path, which would tie the cache entry to one tree.
    args = [f"-ccbin={os.path.relpath(a[7:], folder)}" if a.startswith("-ccbin=/") else a for a in args]
    source = value_of("-c", args) or value_of("-dc", args)
    if knows_source_path(compiler):
        # nvcc hashes the source's absolute path into symbol names; the last value given wins.
        args += [f"-Xcicc=--orig_src_path_name,{source}", f"-Xcudafe=--orig_src_path_name={source}"]
    return [
        compiler,
        *args,
        *unit_options(folder, value_of("-o", args)),
        # Kept files have fixed names. Temporary ones hold the process id, and end up in the object.
        "--keep",
        f"--keep-dir={value_of('-o', args)}.nvcc",
    ]


def write_header_checksum(command: list[str], output: str) -> None:
    """GCC never writes the same precompiled header twice, so ccache is told to hash its inputs."""
    import hashlib
    import shlex

    digest = hashlib.sha256("\0".join(command[1:]).encode())
    with open(value_of("-MF", command), encoding="utf-8", errors="surrogateescape") as depfile:
        headers = shlex.split(depfile.read().replace("\\\n", " ").partition(": ")[2])
    read_once = set()
    for header in headers:
        with open(header, "rb") as file:
            content = file.read()
        # GCC skips a twin of a `#pragma once` header if both were written in one second, which is chance.
        if content not in read_once:
            digest.update(content)
        if b"#pragma once" in content:
            read_once.add(content)
    with open(output + ".sum", "w") as checksum:
        checksum.write(digest.hexdigest())


def expected_memory(output: str, env: dict[str, str]) -> int:
    """The file's last recorded peak, or a typical one."""
    with open(env["MLKILN_LAUNCH_HISTORY"], "rb") as history:
        before, found, _ = history.read().rpartition(os.fsencode(f"\t{output}\n"))
    peak = before.rpartition(b"\t")[2]
    return int(peak) if found and peak.isdigit() else int(env["MLKILN_LAUNCH_TYPICAL"])


def wait_for_memory(needed: int, budget: int, ledger: str) -> None:
    """Waits until this job fits beside the running ones. Each has a file PID-BYTES in the folder `ledger`."""
    import fcntl

    # Held while waiting, so that small jobs cannot keep overtaking a large one.
    with open(ledger + ".lock", "w") as turn:
        try:
            fcntl.flock(turn, fcntl.LOCK_EX)
        except OSError:
            return  # a file system without locks
        while (taken := memory_taken(ledger)) and taken + needed > budget:
            time.sleep(0.05)
        os.close(os.open(f"{ledger}/{os.getpid()}-{needed}", os.O_CREAT, 0o644))


def memory_taken(ledger: str) -> int:
    taken = 0
    for entry in os.listdir(ledger):
        pid, size = entry.split("-")
        if os.path.exists(f"/proc/{pid}/cwd"):  # not a zombie either
            taken += int(size)
        else:
            os.unlink(f"{ledger}/{entry}")
    return taken


def run(command: list[str], env: dict[str, str], errors: str) -> int:
    to_file = [(os.POSIX_SPAWN_OPEN, 2, errors, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)] if errors else []
    code = os.waitstatus_to_exitcode(os.waitpid(os.posix_spawn(command[0], command, env, file_actions=to_file), 0)[1])
    return 128 - code if code < 0 else code


def cache_environment(compiler: str, stats: str, env: dict[str, str]) -> dict[str, str]:
    identity = env["MLKILN_LAUNCH_GCC"]
    if is_nvcc(compiler):
        identity += " " + env["MLKILN_LAUNCH_CUDA"]
    return env | {"CCACHE_COMPILERCHECK": "string:" + identity, "CCACHE_STATSLOG": stats}


def was_cached(stats: str) -> bool:
    try:
        with open(stats, "rb") as log:
            os.unlink(stats)
            return b"_cache_hit\n" in log.read()
    except FileNotFoundError:
        return False


def remove_flat_folder(folder: str) -> None:
    for name in os.listdir(folder):
        os.unlink(os.path.join(folder, name))
    os.rmdir(folder)


def append_row(path: str, *fields: object) -> None:
    with open(path, "ab", buffering=0) as table:
        table.write(os.fsencode("\t".join(map(str, fields)) + "\n"))


class Job:
    def __init__(self, env: dict[str, str]) -> None:
        self.env = env
        self.hits: list[bool] = []

    def compile(self, argv: list[str], errors: str = "", only_cached: bool = False) -> int:
        env = self.env
        command = portable_command(argv, os.getcwd(), env["MLKILN_LAUNCH_HOME"])
        output = value_of("-o", command)
        precompiles, stats = output.endswith(".gch"), output + ".ccache-stats"
        uses_cache = env["MLKILN_LAUNCH_CCACHE"] and not precompiles
        if only_cached and not uses_cache:
            return 1
        if is_nvcc(command[0]):
            os.makedirs(output + ".nvcc", exist_ok=True)
        if uses_cache:
            # On a miss, ccache then runs `false` in place of the compiler.
            env = cache_environment(command[0], stats, env) | ({"CCACHE_PREFIX": "false"} if only_cached else {})
        status = run([env["MLKILN_LAUNCH_CCACHE"], *command] if uses_cache else command, env, errors)
        self.hits.append(was_cached(stats))
        if is_nvcc(command[0]):
            remove_flat_folder(output + ".nvcc")
        if precompiles and status == 0:
            write_header_checksum(command, output)
        return status

    def compile_member(self, argv: list[str], note: str) -> int:
        from importlib import import_module

        sys.path.insert(0, os.path.dirname(__file__))
        argv = [argv[0], *relative_paths(argv[1:], os.getcwd(), self.env["MLKILN_LAUNCH_HOME"])]
        return int(import_module("group_launcher").Group(argv, self.compile).build(note))

    def leave_empty(self, argv: list[str]) -> int:
        """Its code is in the object of its group's first member."""
        output = value_of("-o", argv)
        with open(os.path.join(os.path.dirname(__file__), "empty.o"), "rb") as empty, open(output, "wb") as file:
            file.write(empty.read())
        with open(value_of("-MF", argv), "w") as depfile:
            depfile.write(f"{output}:\n")
        return 0


def main(argv: list[str]) -> int:
    job, output = Job(dict(os.environ)), value_of("-o", argv)
    env, note = job.env, output + GROUP_NOTE
    is_member = os.path.exists(note)
    if is_member and not os.path.getsize(note):
        return job.leave_empty(argv)
    if budget := env.get("MLKILN_LAUNCH_BUDGET"):
        wait_for_memory(expected_memory(output, env), int(budget), env["MLKILN_LAUNCH_LEDGER"])
    start = time.time()
    status = job.compile_member(argv, note) if is_member else job.compile(argv)
    seconds, hit, usage = time.time() - start, all(job.hits or [False]), resource.getrusage(resource.RUSAGE_CHILDREN)
    peak, cache = usage.ru_maxrss * 1024, "hit" if hit else "miss"  # of the largest process
    append_row(env["MLKILN_LAUNCH_RECORDS"], f"{start:.3f}", f"{seconds:.3f}", peak, status, cache, output)
    if status == 0 and not hit:
        append_row(env["MLKILN_LAUNCH_HISTORY"], f"{usage.ru_utime + usage.ru_stime:.2f}", peak, output)
    return status


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)  # Python's orderly shutdown would be a sixth of what the launcher adds to each file
