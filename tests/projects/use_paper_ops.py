"""Exercises paper-ops: `python use_paper_ops.py MODULE...` imports those first, in that order."""

import importlib
import sys

for name in sys.argv[1:]:
    importlib.import_module(name)
torch, ops = importlib.import_module("torch"), importlib.import_module("paper_ops._C")


def error_of(function, *args):
    try:
        function(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    raise SystemExit(f"{function} raised nothing")


x = torch.tensor([1.0, 2.0])
assert not torch.cuda.is_available()
assert ops.twice(x).tolist() == [2, 4]
assert ops.type_name(x) == "CPUFloatType"
assert ops.printed(x).split() == ["1", "2", "[", "CPUFloatType{2}", "]", "1.5"], ops.printed(x)
assert error_of(ops.check, -3).startswith("RuntimeError: n is -3")
assert "must match the size of tensor b (3)" in ops.caught_from_torch()
assert error_of(ops.thrown_in_a_thread) == "ValueError: from a thread"
assert error_of(ops.out_of_range).startswith("IndexError")
assert ops.digits("a1b22") == "122"
with open("/proc/self/maps") as maps:
    assert len({line.split()[-1] for line in maps if "libstdc++" in line}) == 1
print(ops.seen_sm)
