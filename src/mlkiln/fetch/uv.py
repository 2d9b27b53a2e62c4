"""uv, which resolves and installs whole environments. It reads none of pip's settings, so they are handed on."""

import json
import os
import re
import tomllib
import venv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import StepFailed, Unavailable
from mlkiln.base.files import write_text
from mlkiln.base.versions import numbers
from mlkiln.fetch.download import NETWORK_HINT, local_path
from mlkiln.fetch.pypi import Listed
from mlkiln.fetch.site import Site
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_conda

TOOLS = ("uv >=0.9", "patchelf")
_ANSWER = "pylock.toml"
_PLATFORMS = (17, 28, *range(31, 41))  # the minor versions of glibc that --python-platform knows


class Conflict(Exception):
    """No set of releases meets the requirements. The text is uv's."""


class UnknownRequirements(Exception):
    """Those of a release that has only a source, which uv would have to run to learn them."""


@dataclass(frozen=True)
class Resolved:
    name: str
    version: str
    wheels: tuple[Listed, ...]  # that fit the platform
    sdist: Listed | None
    uploaded: str = ""


@dataclass
class Uv:
    packages: Sequence[Artifact]  # that hold it
    supplier: Supplier

    @cached_property
    def programs(self) -> Path:
        return install_conda("uv", self.packages, self.supplier) / "bin"

    def ask(self, *args: str | Path, env: Mapping[str, str], cwd: Path | None = None) -> process.Finished:
        own = {name: value for name, value in os.environ.items() if not re.match("UV_|PYTHON|LD_|VIRTUAL_ENV", name)}
        own |= {
            "UV_CACHE_DIR": str(self.supplier.home.prefixes / "uv-cache"),
            "UV_PYTHON_DOWNLOADS": "never",
            "NO_COLOR": "1",
        }
        # With hard links, an edit of a file in one environment would change it in all, and in the next.
        own["UV_LINK_MODE"] = "copy"
        return process.capture([self.programs / "uv", *args], env=own | {"UV_NO_WRAP": "1"} | dict(env), cwd=cwd)

    def run_offline(self, what: str, *args: str | Path, env: Mapping[str, str] = {}) -> None:
        answer = self.ask(*args, "--no-config", "--offline", env=env)
        if answer.status:
            raise StepFailed("\n  ".join([f"Cannot {what}:", *answer.output.splitlines()[-30:]]))


@dataclass
class Resolver:
    uv: Uv
    site: Site
    pip: Mapping[str, str]  # the site's settings, with those of the user's list
    scratch: Path
    known: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # the requirements of sources
    last_days: dict[str, str] = field(default_factory=dict)  # by package: no later release is taken

    def resolve(
        self, wanted: Iterable[str], limits: Iterable[str], python: str, glibc: str, only_wheels: Iterable[str] = ()
    ) -> dict[str, Resolved]:
        """Runs no package's code: the Python that it is given has no back end to do that with."""
        scratch, platform = self.scratch, max(each for each in _PLATFORMS if each <= numbers(glibc)[1])
        if not (scratch / "python").exists():
            venv.create(scratch / "python", symlinks=True)
        write_text(scratch / "wanted.txt", "\n".join(wanted) + "\n")
        write_text(scratch / "limits.txt", "\n".join(limits) + "\n")
        write_text(scratch / "uv.toml", "".join(_metadata(*key, lines) for key, lines in self.known.items()))
        flags = ["--config-file=uv.toml", "--constraints=limits.txt", "--python=python/bin/python"]
        flags += [f"--python-version={python}", f"--python-platform=x86_64-manylinux_2_{platform}"]
        flags += [
            "--no-build-isolation",
            "--index-strategy=unsafe-best-match",
            *(f"--only-binary={each}" for each in only_wheels),
        ]
        flags += ["--no-index"] if self.pip.get("no-index", "").lower() in ("1", "true", "yes", "on") else []
        flags += ["--prerelease=allow"] if self.pip.get("pre") == "true" else []
        flags += [f"--exclude-newer-package={name}={day}" for name, day in self.last_days.items()]
        flags += ["--offline"] if self.uv.supplier.offline else []
        self._flags = flags
        self._compile("--format=pylock.toml", f"--output-file={_ANSWER}", *flags)
        packages = tomllib.loads((scratch / _ANSWER).read_text("utf-8")).get("packages", [])
        return {each["name"]: _resolved(each, scratch) for each in packages}

    def forget(self) -> None:
        """Until then, uv starts from its last answer, which spares it most of the search."""
        (self.scratch / _ANSWER).unlink(missing_ok=True)

    def users_of(self, name: str) -> list[str]:
        """Those of the last answer that require it. Only the other format tells."""
        users = re.search(rf"^{name}==.*# via (.*)", self._compile("--annotation-style=line", *self._flags), re.M)
        return users[1].split(", ") if users else []

    def _compile(self, *flags: str) -> str:
        with self.site.pypi_route.environment("SSL_CERT_FILE") as route:
            answer = self.uv.ask(
                "pip", "compile", "wanted.txt", *flags, env=route | self._variables(), cwd=self.scratch
            )
        if answer.status:
            raise _failure(without_credentials(answer.stderr))
        return answer.stdout

    def _variables(self) -> dict[str, str]:
        """In variables, because other users of a login node can read a command line."""
        values = {
            "UV_DEFAULT_INDEX": self.pip.get("index-url", ""),
            "UV_INDEX": " ".join(self._that_exist("extra-index-url")),
            "UV_FIND_LINKS": ",".join([*self._that_exist("find-links"), *map(str, self.scratch.glob("*.html"))]),
            "UV_INSECURE_HOST": self.pip.get("trusted-host", ""),
            "UV_HTTP_TIMEOUT": str(int(float(self.pip.get("default-timeout") or self.pip.get("timeout") or 30))),
            "SSL_CLIENT_CERT": self.pip.get("client-cert", ""),
            "UV_SYSTEM_CERTS": "1",
            "UV_NATIVE_TLS": "1",  # its name before 0.11
        }
        return {name: value for name, value in values.items() if value}

    def _that_exist(self, setting: str) -> list[str]:
        """pip passes over a local one that is not there."""
        places = self.pip.get(setting, "").split()
        return [each for each in places if each.startswith("http") or os.path.exists(local_path(each))]


def _metadata(name: str, version: str, requirements: list[str]) -> str:
    extras = sorted({extra for line in requirements for extra in re.findall(r"""extra == ["']([^"']+)""", line)})
    values = {"name": name, "version": version, "requires-dist": requirements, "provides-extras": extras}
    return "[[dependency-metadata]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def _failure(stderr: str) -> Exception:
    text = re.sub(r"^(warning:|Using) .*\n", "", stderr, flags=re.MULTILINE).strip()
    if source := re.search(r"Failed to (?:download and )?build `([\w.-]+)==([^`]+)`", text):
        return UnknownRequirements(*source.groups())
    if "No solution found" in text:
        lines = (line.strip().removeprefix("cause: ") for line in text.splitlines()[1:] if line.strip())
        return Conflict("\n  ".join(line[:600] for line in list(lines)[-12:]))
    return Unavailable(f"uv could not resolve the list: {text[-2000:]}", NETWORK_HINT)


def _resolved(package: dict[str, Any], folder: Path) -> Resolved:
    def listed(entry: dict[str, Any]) -> Listed:
        url = entry.get("url") or Path(os.path.normpath(folder / entry["path"])).as_uri()
        return Listed(url, entry.get("hashes", {}).get("sha256"))

    wheels = package.get("wheels") or ([package["archive"]] if "archive" in package else [])
    uploaded = str(wheels[0].get("upload-time", "")) if wheels else ""
    sdist = listed(package["sdist"]) if "sdist" in package else None
    return Resolved(package["name"], package.get("version", "0"), tuple(map(listed, wheels)), sdist, uploaded)
