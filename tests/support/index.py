"""A package index on loopback, with wheels that hold a line of Python. They stand in for the real ones' gigabytes."""

import os
from urllib.parse import quote

from support.packages import sha256, tar, zipped


class Index:
    def __init__(self, server, base="/simple"):
        self.server, self.base, self._links = server, base, {}

    def use(self, monkeypatch):
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", self.server.url + self.base)
        return self

    def add(self, project, file, content, attributes=""):
        """With no content, the file is only listed."""
        if content:
            self.server.add(f"/files/{quote(file)}", content)
        link = f'<a href="/files/{quote(file)}#sha256={sha256(content or file.encode())}" {attributes}>{file}</a>'
        self._links.setdefault(project, []).append(link)
        self.server.add(f"{self.base}/{project}/", "\n".join(self._links[project]).encode())

    def wheel(self, name, version, *requires, tag="py3-none-any", files=None, extras=(), day="2026-01-01"):
        module = name.replace("-", "_")
        info = f"{module}-{version}.dist-info"
        fields = [*(f"Requires-Dist: {each}\n" for each in requires), *(f"Provides-Extra: {each}\n" for each in extras)]
        files = (files or {f"{module}/__init__.py": f"version = {version!r}\n"}) | {
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{''.join(fields)}",
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        }
        record = "".join(f"{getattr(each, 'filename', each)},,\n" for each in (*files, f"{info}/RECORD"))
        content = zipped(files | {f"{info}/RECORD": record})
        self.add(name, f"{module}-{version}-{tag}.whl", content, f'data-upload-time="{day}T12:00:00Z"' if day else "")

    def sdist(self, name, version, files):
        files = files | {"PKG-INFO": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"}
        self.add(name, f"{name}-{version}.tar.gz", tar({f"{name}-{version}/{k}": v.encode() for k, v in files.items()}))
