"""The forms that a log arrives in."""

import bz2
import gzip
import io
import lzma
import os
import tracemalloc

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.explain import explain_log, explain_stream, reading

ERROR = "nvcc fatal   : Unsupported gpu architecture 'compute_70'"
LOG = f"-- The CUDA compiler identification is NVIDIA 13.0.88\n[1/9] Building\n{ERROR}\nninja: build stopped\n"
WRAPPED = "CMake Error at a.txt:1:\n  The source directory\n\n    /s/third_party/x\n\n  does not contain a\n  CMakeLists.txt file.\n"  # noqa: E501
PREFIXES = [
    "2025-03-01T10:00:00.1234567Z ",
    "[2025-03-01T10:00:00.123Z] ",
    "build\tRun make\t2025-03-01T10:00:00.1234567Z ",
    "Mar 01 10:00:00 ",
    "#12 345.6 ",
    "[rank3]: ",
    "(Worker_0 pid=12) ",
    "      ",
]


def explain(data):
    return explain_stream(io.BytesIO(data))


def prefixed(text, prefix):
    return "".join(prefix + line for line in text.splitlines(keepends=True)).encode()


def coloured(escape):
    return LOG.replace("gpu", f"{escape}[01;31m{escape}[Kgpu{escape}[m{escape}[K").encode()


FORMS = {
    "plain": LOG.encode(),
    "no last newline": LOG.partition("\nninja")[0].encode(),
    "CRLF": LOG.replace("\n", "\r\n").encode(),
    "bare CR": LOG.replace("\n", "\r").encode(),
    "a progress bar": LOG.replace("nvcc", "1%\r2%\r\x1b[Knvcc").encode(),
    "colour": coloured("\x1b"),
    "colour as a pager shows it": coloured("^["),
    "colour as a web page shows it": coloured("\ufffd"),
    "a hyperlink": LOG.replace("gpu", "\x1b]8;;file:///a\x1b\\gpu\x1b]8;;\x07").encode(),
    "gzip": gzip.compress(LOG.encode()),
    "two gzip members": gzip.compress(LOG[:90].encode()) + gzip.compress(LOG[90:].encode()),
    "bzip2": bz2.compress(LOG.encode()),
    "xz": lzma.compress(LOG.encode()),
    "UTF-8 with a mark": LOG.encode("utf-8-sig"),
    "UTF-16": LOG.encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + LOG).encode("utf-16-be"),
    "UTF-16 without a mark": LOG.encode("utf-16-le"),
    "gzipped UTF-16": gzip.compress(LOG.encode("utf-16")),
    "broken UTF-8": b"\xff\xfd" + LOG.encode().replace(b"Building", b"\xc3\x28\x80\xf0\x9f"),
    "a hole": LOG.encode().replace(b"[1/9]", b"\0" * 5000),
} | {f"behind {prefix!r}": prefixed(LOG, prefix) for prefix in PREFIXES}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_finding(form):
    [finding] = explain(FORMS[form])
    assert (finding.cause, finding.line, finding.evidence) == ("arch-too-old-for-toolkit", 3, ERROR)
    assert finding.facts["cuda"] == "13.0"


@pytest.mark.parametrize("prefix", [*PREFIXES, "0: ", "an unknown runner | "])
def test_a_wrapped_message_is_found_behind_any_prefix(prefix):
    [finding] = explain(prefixed(WRAPPED.replace("\n", "\r\n"), prefix))
    assert (finding.cause, finding.facts["folder"]) == ("submodule-missing", "/s/third_party/x")


@pytest.mark.parametrize("quotes", ["''", "`'", '""', "\u2018\u2019", "??"])
@pytest.mark.parametrize("garbled", [False, True])
def test_quotes_of_any_locale(quotes, garbled):
    text = f"g++: error: unrecognized command line option {quotes[0]}-std=c++17{quotes[1]}".encode()
    [finding] = explain(text.decode("latin-1").encode() if garbled else text)
    assert finding.facts["standard"] == "17"


def test_a_message_is_found_wherever_the_windows_part(monkeypatch):
    monkeypatch.setattr(reading, "CHUNK", 3 * reading.MARGIN)
    message = coloured("\x1b")
    for edge in (16 + reading.CHUNK, 16 + reading.CHUNK - reading.MARGIN):
        for blank_lines in range(edge - len(message), edge, 3):
            [finding] = explain(b"\n" * blank_lines + message + b"\n" * reading.CHUNK)
            assert (finding.line, finding.evidence, finding.facts["cuda"]) == (blank_lines + 3, ERROR, "13.0")


@pytest.mark.parametrize("filler", [b"[1/9] Building CXX object a.o\n", b"x" * 30, ERROR.encode() + b"\n"])
def test_memory_does_not_grow_with_the_log_or_its_lines(filler, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK", 32 * 1024)
    data = filler * (4_000_000 // len(filler)) + b" " + ERROR.encode()
    explain(LOG.encode())  # loads the signatures
    tracemalloc.start()
    [finding] = explain(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000
    assert finding.evidence.endswith(ERROR) and len(finding.evidence) <= 400


def test_evidence_holds_nothing_that_a_terminal_would_obey():
    [finding] = explain(b"\x07\x1b \xc2\x9b " + ERROR.encode())
    assert finding.evidence == ERROR


def test_a_cut_off_archive_is_read_as_far_as_it_goes(caplog):
    [finding] = explain(gzip.compress(LOG.encode() + os.urandom(9000).hex().encode())[:-2000])
    assert finding.line == 3
    assert "cut off" in caplog.text


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"\x1f\x8b" + b"nonsense" * 9, "Cannot unpack"),
        (b"\x7fELF" + ERROR.encode(), "a program or library"),
        (b"PK\x03\x04", "a zip file"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
    ],
)
def test_what_is_no_log_is_refused(data, words):
    with pytest.raises(BadInput, match=words):
        explain(data)


def test_an_empty_log_has_no_finding(tmp_path):
    (tmp_path / "log").touch()
    assert explain_log(tmp_path / "log") == []
