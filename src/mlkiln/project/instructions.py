"""What a README, a Dockerfile, a shell script or a notebook says to install and to run. None of it is run."""

import codecs
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from mlkiln.project.commands import CommandReader
from mlkiln.project.commands_install import InstallCommand
from mlkiln.project.instructions_docker import split_dockerfile
from mlkiln.project.instructions_text import Passages, split_document, split_notebook, split_script
from mlkiln.project.mentions import Mention, mentions_in_prose, mentions_of_image

__all__ = ["InstallCommand", "Instructions", "Mention", "read_instructions"]

LARGEST_TEXT = 256 << 10  # bytes; the rest of a file is not read
LARGEST_NOTEBOOK = 32 << 20  # it holds its pictures


@dataclass(frozen=True)
class Instructions:
    """Its paths are relative to the folder in which the reader starts, and may not exist."""

    file: Path
    title: str  # the first heading, or ""
    commands: tuple[InstallCommand, ...]
    mentions: tuple[Mention, ...]
    scripts: tuple[str, ...]  # what it tells the reader to run


def read_instructions(file: Path, names: Collection[str]) -> Instructions:
    """`names` are the normalised names whose versions are looked for, besides python and cuda."""
    passages = _split(file)
    reader = CommandReader(file, passages, names)
    reader.read()
    mentions = mentions_in_prose(passages.prose, names)
    for number, image in passages.images:
        mentions += mentions_of_image(number, image)
    return Instructions(file, passages.title, tuple(reader.commands), tuple(mentions), tuple(reader.scripts))


def _split(file: Path) -> Passages:
    name = file.name.lower()
    if name.endswith(".ipynb"):
        return split_notebook(_text(file, LARGEST_NOTEBOOK), LARGEST_TEXT)
    text = _text(file, LARGEST_TEXT)
    if name.endswith((".sh", ".bash", ".sbatch", ".slurm")) or text.startswith("#!"):
        return split_script(text)
    if ("dockerfile" in name or "containerfile" in name) and not name.endswith((".md", ".rst")):
        return split_dockerfile(text)
    return split_document(text)


def _text(file: Path, limit: int) -> str:
    """Return the start of a file. One that cannot be read says nothing."""
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as stream:
            data = stream.read(limit)
    except OSError:
        return ""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").replace("\xa0", " ")
    if len(data) == limit:
        return text.rpartition("\n")[0]  # half a line could name another package or version
    return text
