"""Takes the commands, the base images and the copied files from a Dockerfile."""

import json
import posixpath
import re
import shlex

from mlkiln.project.instructions_text import Numbered, Passages, joined_lines, numbered_lines

_VARIABLE = re.compile(r"\$\{?(\w++)\}?")
_HERE_DOCUMENT = re.compile(r"""<<-?["']?(\w++)""")
_LONGEST_VALUE = 200


def split_dockerfile(text: str) -> Passages:
    """WORKDIR is passed over: it names a folder of the image, and none of the repository."""
    passages = Passages()
    defaults: dict[str, str] = {}
    lines = iter(joined_lines(line for line in numbered_lines(text) if line[1].strip()))
    for number, line in lines:
        keyword, *words = line.split() or [""]
        keyword = keyword.upper()
        while words and words[0].startswith("--"):
            del words[0]
        rest = " ".join(words)
        if keyword == "ARG":
            name, _, value = rest.partition("=")
            defaults[name] = value.strip("\"'")[:_LONGEST_VALUE]
        elif keyword == "FROM" and words:
            image = _VARIABLE.sub(lambda match: defaults.get(match[1], match[0]), words[0][:_LONGEST_VALUE])
            passages.images.append((number, image))
        elif keyword in ("COPY", "ADD"):
            _note_copies(words, passages.copies)
        elif keyword in ("RUN", "CMD", "ENTRYPOINT"):
            block: list[Numbered] = [(number, _shell_form(rest))]
            here = _HERE_DOCUMENT.match(rest)
            if here:
                for inner in lines:
                    if inner[1] == here[1]:
                        break
                    block.append(inner)
            passages.blocks.append(block)
    return passages


def _shell_form(text: str) -> str:
    if not text.startswith("["):
        return text
    try:
        return shlex.join(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return text


def _note_copies(words: list[str], copies: dict[str, str]) -> None:
    if len(words) < 2 or not words[-1].startswith("/"):
        return
    *sources, place = words
    for source in sources:
        if source.startswith("/") or "://" in source:
            continue
        name = posixpath.basename(source)
        is_file = "." in name.strip(".")
        if is_file and "." not in posixpath.basename(place):
            copies[posixpath.normpath(f"{place}/{name}")] = source
        else:
            copies[posixpath.normpath(place)] = source
