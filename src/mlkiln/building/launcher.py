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

# What may stand before an absolute path in one argument. The empty string is for a path by itself.
_PATH_OPTIONS = ("", "-I", "-isystem=", "-isystem", "-iquote", "-include=")
GROUP_NOTE = ".group"  # beside the object of a member of a group
# For each option that lists only the project's own headers, the one that lists them all.
_ALL_HEADERS = {"-MMD": "-MD", "--generate-nonsystem-dependencies-with-compile": "--generate-dependencies-with-compile"}

# nvcc names a file's private symbols after its first external definition, or, if it has none, after the time and
# the process id. So every CUDA file gets one, from this header.
UNIT_HEADER = '__attribute__((visibility("hidden"))) char MLKILN_UNIT = 1;\n'


def relative_paths(args: list[str], folder: str, home: str) -> list[str]:
    """Rewrite paths under `home` relative to `folder`, so that __FILE__ names no build folder."""
    roots = []  # `folder` and each one above it up to `home`, with the ../ that leads there
    up = ""
    while (folder + "/").startswith(home + "/"):
        roots.append((folder + "/", up))
        folder = os.path.dirname(folder)
        up += "../"
    return [_relative(arg, roots) for arg in args]


def _relative(arg: str, roots: list[tuple[str, str]]) -> str:
    option, slash, rest = arg.partition("/")
    if slash and option in _PATH_OPTIONS:
        for root, up in roots:
            if f"/{rest}/".startswith(root):
                # Text only: normalising `..` would be wrong across the tree's symbolic links.
                path = up + rest[len(root) - 1 :]
                return option + (path.rstrip("/") or ".")
    return arg


def value_of(option: str, args: list[str]) -> str:
    """Return the argument after an option, or an empty string if there is none."""
    return args[args.index(option) + 1] if option in args[:-1] else ""


def is_nvcc(compiler: str) -> bool:
    return os.path.basename(compiler) == "nvcc"


def knows_source_path(nvcc: str) -> bool:
    """Tell whether nvcc takes --orig_src_path_name, which older toolkits, such as 11.2, reject."""
    try:
        with open(os.path.join(os.path.dirname(nvcc), "cudafe++"), "rb") as front_end:
            return b"orig_src_path_name" in front_end.read()
    except FileNotFoundError:
        return True


def unit_options(folder: str, output: str) -> list[str]:
    """Return the options that include UNIT_HEADER, which lies beside this script, with a name for this object alone."""
    import hashlib

    here = os.path.dirname(__file__)
    object_path = os.path.relpath(os.path.join(folder, output), here)
    name = hashlib.sha256(os.fsencode(object_path)).hexdigest()[:16]
    header = os.path.relpath(os.path.join(here, "unit.h"), folder)
    return ["-include", header, f"-DMLKILN_UNIT=mlkiln_unit_{name}"]


def portable_command(argv: list[str], folder: str, home: str) -> list[str]:
    """Return the command in a form that gives the same object file in any folder."""
    compiler = argv[0]
    args = relative_paths(argv[1:], folder, home)
    # ccache takes a file's headers from the compiler's list, which must not leave out those of -isystem.
    args = [_ALL_HEADERS.get(arg, arg) for arg in args]
    if not is_nvcc(compiler):
        return [compiler, *args]
    # The host compiler is named by absolute path, which would tie the cache entry to one tree.
    for index, arg in enumerate(args):
        if arg.startswith("-ccbin=/"):
            args[index] = "-ccbin=" + os.path.relpath(arg.removeprefix("-ccbin="), folder)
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
    """Write a checksum of a precompiled header's inputs, for ccache to use in place of the header's own.

    GCC never writes the same precompiled header twice.
    """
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
    """Return the file's last recorded peak, or else a typical one."""
    # A row is SECONDS, PEAK and OUTPUT, with tabs between them. Searching from the end is quicker than parsing all.
    with open(env["MLKILN_LAUNCH_HISTORY"], "rb") as history:
        before, found, _ = history.read().rpartition(os.fsencode(f"\t{output}\n"))
    peak = before.rpartition(b"\t")[2]
    if found and peak.isdigit():
        return int(peak)
    return int(env["MLKILN_LAUNCH_TYPICAL"])


def wait_for_memory(needed: int, budget: int, ledger: str) -> None:
    """Wait until this job fits beside the running ones. Each has a file PID-BYTES in the folder `ledger`."""
    import fcntl

    # Held while waiting, so that small jobs cannot keep overtaking a large one.
    with open(ledger + ".lock", "w") as turn:
        try:
            fcntl.flock(turn, fcntl.LOCK_EX)
        except OSError:
            return  # a file system without locks
        while True:
            taken = memory_taken(ledger)
            if not taken or taken + needed <= budget:  # a job that is larger than the budget runs alone
                break
            time.sleep(0.05)
        os.close(os.open(f"{ledger}/{os.getpid()}-{needed}", os.O_CREAT, 0o644))


def memory_taken(ledger: str) -> int:
    """Return the bytes that running jobs have claimed, and delete the claims of those that have ended."""
    taken = 0
    for entry in os.listdir(ledger):
        pid, size = entry.split("-")
        if os.path.exists(f"/proc/{pid}/cwd"):  # not a zombie either
            taken += int(size)
        else:
            os.unlink(f"{ledger}/{entry}")
    return taken


def run(command: list[str], env: dict[str, str], errors_file: str) -> int:
    """Run a command, and return its exit status as a shell would. Its stderr goes to `errors_file`, if one is named."""
    redirections = []
    if errors_file:
        redirections.append((os.POSIX_SPAWN_OPEN, 2, errors_file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666))
    pid = os.posix_spawn(command[0], command, env, file_actions=redirections)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if code < 0:  # it was killed by the signal -code
        return 128 - code
    return code


def cache_environment(compiler: str, stats: str, env: dict[str, str]) -> dict[str, str]:
    identity = env["MLKILN_LAUNCH_GCC"]
    if is_nvcc(compiler):
        identity += " " + env["MLKILN_LAUNCH_CUDA"]
    return env | {"CCACHE_COMPILERCHECK": "string:" + identity, "CCACHE_STATSLOG": stats}


def was_cached(stats: str) -> bool:
    """Tell whether ccache's log of one compile records a hit, and delete the log."""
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
        self.hits: list[bool] = []  # for each compile, whether it came from the cache; a group may take several

    def compile(self, argv: list[str], errors_file: str = "", only_cached: bool = False) -> int:
        """Compile one file, and return the exit status. With `only_cached`, a miss in the cache is a failure."""
        env = self.env
        command = portable_command(argv, os.getcwd(), env["MLKILN_LAUNCH_HOME"])
        output = value_of("-o", command)
        precompiles = output.endswith(".gch")
        stats = output + ".ccache-stats"
        ccache = env["MLKILN_LAUNCH_CCACHE"]
        uses_cache = bool(ccache) and not precompiles
        if only_cached and not uses_cache:
            return 1
        if is_nvcc(command[0]):
            os.makedirs(output + ".nvcc", exist_ok=True)
        if uses_cache:
            env = cache_environment(command[0], stats, env)
            if only_cached:
                env["CCACHE_PREFIX"] = "false"  # on a miss, ccache then runs `false` in place of the compiler
            status = run([ccache, *command], env, errors_file)
        else:
            status = run(command, env, errors_file)
        self.hits.append(was_cached(stats))
        if is_nvcc(command[0]):
            remove_flat_folder(output + ".nvcc")
        if precompiles and status == 0:
            write_header_checksum(command, output)
        return status

    def compile_group(self, argv: list[str], note: str) -> int:
        """Compile the whole group into the object of its first member, whose command this is."""
        from importlib import import_module

        sys.path.insert(0, os.path.dirname(__file__))
        argv = [argv[0], *relative_paths(argv[1:], os.getcwd(), self.env["MLKILN_LAUNCH_HOME"])]
        return int(import_module("group_launcher").Group(argv, self.compile).build(note))

    def leave_empty(self, argv: list[str]) -> int:
        """Write an empty object for a member whose code is in the object of its group's first member."""
        output = value_of("-o", argv)
        with open(os.path.join(os.path.dirname(__file__), "empty.o"), "rb") as empty, open(output, "wb") as file:
            file.write(empty.read())
        with open(value_of("-MF", argv), "w") as depfile:
            depfile.write(f"{output}:\n")
        return 0


def main(argv: list[str]) -> int:
    env = dict(os.environ)
    job = Job(env)
    output = value_of("-o", argv)
    note = output + GROUP_NOTE
    is_member = os.path.exists(note)
    if is_member and not os.path.getsize(note):
        return job.leave_empty(argv)
    budget = env.get("MLKILN_LAUNCH_BUDGET")
    if budget:
        wait_for_memory(expected_memory(output, env), int(budget), env["MLKILN_LAUNCH_LEDGER"])
    start = time.time()
    status = job.compile_group(argv, note) if is_member else job.compile(argv)
    seconds = time.time() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * 1024  # of the largest process
    is_hit = bool(job.hits) and all(job.hits)
    cache = "hit" if is_hit else "miss"
    append_row(env["MLKILN_LAUNCH_RECORDS"], f"{start:.3f}", f"{seconds:.3f}", peak, status, cache, output)
    if status == 0 and not any(job.hits):  # a group that is partly cached shows only a part of its cost
        append_row(env["MLKILN_LAUNCH_HISTORY"], f"{usage.ru_utime + usage.ru_stime:.2f}", peak, output)
    return status


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)  # Python's orderly shutdown would be a sixth of what the launcher adds to each file
