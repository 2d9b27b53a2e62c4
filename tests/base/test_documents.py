import json

import pytest

from mlkiln.base.documents import MAX_BYTES, read_document
from mlkiln.base.errors import BadInput
from mlkiln.base.versions import within

TEXT = "python: 3.10\ndriver: 440.100\nflag: OFF\nscript: |\n  one\n  two\n"
DATA = {"python": "3.10", "driver": "440.100", "flag": "OFF", "script": "one\ntwo\n"}


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", "\xa0"),
        f"---\n{TEXT}---\n",
        '{\n\t"python": 3.10,\n\t"driver":440.100, "flag": "OFF",\n\t"script": "one\\ntwo\\n"\n}',
    ],
)
def test_scalars_stay_as_written_however_the_file_was_saved(write, content):
    assert read_document(write(content)).data == DATA


def test_json_escapes(write):
    data = {"summary": "caf\xe9\xa0/ \U0001f680\U0001f680"}
    assert read_document(write(json.dumps(data))).data == data


def test_merge_keys(write):
    data = read_document(write("a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc: {y: 3, <<: [*a, *b]}")).data
    assert data["c"] == {"x": "1", "y": "3", "z": "2"}


@pytest.mark.parametrize(
    ("marked", "told"),
    [
        ("a: 1\nb: 2\n^a: 3", "also on line 1"),
        ("a:\n^\tb: 1", "tab"),
        ('a: ^"open\nb: 2\n', "Close the quote"),
        ("a: ^[1, 2\n", "Close the quote or bracket"),
        ("a: [1, 2\nb^: 3", "bracket that opens on line 1"),
        ("a: 1\n^b 2\nc: 3", "key: value"),
        ("a: one^: two", "quote a value"),
        ("a: ^{{ version }}", "quotes"),
        ("cuda: >^=11.8", "quotes"),
        ("gcc: ^>8\n", "quotes"),
        ("when: ^!features.cuda\n", "quotes"),
        ("a: ^!!python/object/apply:os.getcwd []", "tag"),
        ("^```yaml\na: 1\n```", "Remove the ```"),
        ("a: ^*nothing", "alias"),
        ("a: 1\n---\n^b: 2", "second document"),
        ("a: ^\x1b[31m", "U+001B"),
        (r'a: ^"x\0"', "NUL"),
        ("a: {^<<: 1}", "alias"),
    ],
)
def test_a_slip_of_syntax_is_pointed_at(mistake, marked, told):
    assert told in mistake(read_document, marked)


def bomb(first, repeat):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {repeat.replace('X', f'*a{n}')}\n" for n in range(12))


REFUSED = {
    "aliases": (bomb("x", "[X, X, X, X, X, X, X, X, X]"), "aliases"),
    "merges": (bomb("{}", "{<<: [X, X, X, X, X, X, X, X, X]}"), "aliases"),
    "long-text": (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 50}]", "aliases"),
    "holds-itself": ("a: &a [*a]", "aliases"),
    "merges-itself": ("a: &a {<<: *a}", "aliases"),
    "deep": ("[" * 100_000, "nest"),
    "large": ("#" * (MAX_BYTES + 1), "limit of 1024 KiB"),
    "binary": (b"a: 1\n\xff\xfe\x00", ":2: this is not UTF-8"),
}


@pytest.mark.parametrize(("content", "told"), REFUSED.values(), ids=REFUSED)
def test_bombs_and_wrong_files_are_refused(write, content, told):
    with pytest.raises(BadInput, match=told):
        read_document(write(content))


@pytest.mark.parametrize("versions", [">=11,<12", ">= 11.0, < 12", ">=11 <12", "11", "11.x", "==11.*"])
def test_ranges(versions):
    assert [within(version, versions) for version in ("10.2", "11.0", "11.8", "12.0")] == [False, True, True, False]


@pytest.mark.parametrize("versions", ["10.1,10.2", "10.1 10.2", "=>11", "11..2", ">=", "10-12"])
def test_what_is_no_range(versions):
    with pytest.raises(ValueError, match="like '>="):
        within("10.2", versions)
