"""Reads the links of an index's page, in HTML (PEP 503) or in JSON (PEP 691).

A plan reads tens of thousands. html.parser and urljoin would take ten times as long as these expressions do.
"""

import html
import json
import re
from functools import cache
from urllib.parse import urljoin

from mlkiln.base.resolution import Link

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TAG = re.compile(r"""<(a|base)\s((?:[^>"']++|"[^"]*+"|'[^']*+')*+)>""", re.IGNORECASE)  # a value may hold a >
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_PLAIN_PATH = re.compile(r"((?:\.\./)*|/)(\w[^:]*)")  # its steps up or its leading slash, then the rest
_SHA256 = re.compile(r"(?:^|&)sha256=([0-9a-fA-F]{64})")


def links_in(page: str, url: str) -> list[Link]:
    """List the links of the page that was found at `url`."""
    tags = [(name.lower(), _attributes(text)) for name, text in _TAG.findall(_COMMENT.sub("", page))]
    bases = [attributes["href"] for name, attributes in tags if name == "base" and "href" in attributes]
    base = urljoin(url, bases[0]) if bases else url
    links = []
    for name, attributes in tags:
        if name != "a" or "href" not in attributes:
            continue
        href, _, fragment = attributes["href"].strip().partition("#")
        address = _joined(base, href)
        if address.lower().startswith("file:") and not url.startswith("file:"):
            continue  # a page from the network may not name a local file
        sha256 = _SHA256.search(fragment)
        links.append(
            Link(
                address,
                sha256[1].lower() if sha256 else None,
                is_yanked="data-yanked" in attributes,
                requires_python=attributes.get("data-requires-python", ""),
                has_metadata=bool(attributes.get("data-core-metadata") or attributes.get("data-dist-info-metadata")),
                day=attributes.get("data-upload-time", "")[:10],
            )
        )
    return links


def links_in_json(page: bytes, url: str) -> list[Link]:
    """List the files of a page in JSON, which is the only form in which PyPI states their dates."""
    links = []
    for file in json.loads(page)["files"]:
        address = _joined(url, file["url"].partition("#")[0])
        if address.lower().startswith("file:"):
            continue  # a page from the network may not name a local file
        links.append(
            Link(
                address,
                file["hashes"].get("sha256", "").lower() or None,
                is_yanked=bool(file.get("yanked")),
                requires_python=file.get("requires-python") or "",
                has_metadata=bool(file.get("core-metadata") or file.get("dist-info-metadata")),
                day=(file.get("upload-time") or "")[:10],
            )
        )
    return links


def _attributes(text: str) -> dict[str, str]:
    attributes = {}
    for name, in_double_quotes, in_single_quotes, bare in _ATTRIBUTE.findall(text):
        attributes[name.lower()] = html.unescape(in_double_quotes or in_single_quotes or bare)
    return attributes


def _joined(base: str, href: str) -> str:
    if "/." not in href and href.startswith(("https://", "http://")):
        return href
    plain = _PLAIN_PATH.fullmatch(href)
    if plain and "/." not in plain[2] and "//" not in plain[2]:
        return _folder(base, plain[1]) + plain[2]
    return urljoin(base, href)


@cache
def _folder(base: str, steps: str) -> str:
    return urljoin(base, steps or "./")
