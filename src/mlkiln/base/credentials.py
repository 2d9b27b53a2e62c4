"""Keeps passwords and tokens out of whatever is shown or stored."""

import re

# An ssh user name is no secret, and the URL needs it. A password may hold an unescaped `/` or `@`.
_LOGIN = re.compile(r"(?i)(?<=://)[^/\s:@\[]*:(?!\d*/)[^\s'\"]*@|(?<!ssh://)(?<=://)[^/\s\"?#]*@")
_QUERY = re.compile(r"(://[^\s'\"?]*\?)([^\s'\"]*)")
# A secret may have any name, so these are the parameters that are known to hold none. They choose a file or a release.
_HARMLESS = re.compile(
    r"(?i)(ref(_type)?|at|tag|branch|rev|sha|h|v|version|format|sf|path|file(name)?|name|id|p|a"
    r"|download|dl|export|raw|inline|viasf|use_mirror)=[^&]*|[a-z_]{0,12}"
)
# conda's tokens are a folder after /t/. Debian's pool has such folders too, further down.
_CONDA_TOKEN = re.compile(r"(://[^/\s]+)/t/[^/\s]+|/t/[^/\s]+(?=/(?:[^/\s]+/)?conda-forge)")
_SECRET_NAME = r"(?:token|(?:api|access|secret|private)_?key|secret|password|passwd|pwd|jwt|credential|sig(?:nature)?)"
_SECRET_PARAMETER = re.compile(rf"(?i)://[^\s'\"?]*\?(?:[^\s'\"]*&)?[\w.-]*(?:{_SECRET_NAME}|key|auth)=[^&\s'\"]")


def without_credentials(text: str) -> str:
    """For messages: every URL in the text loses its login and its tokens."""

    def masked(parameter: str) -> str:
        name, equals, _ = parameter.partition("=")
        return parameter if _HARMLESS.fullmatch(parameter) else f"{name}=***" if equals else "***"

    if "://" not in text:
        return text
    text = _QUERY.sub(lambda url: url[1] + "&".join(map(masked, url[2].split("&"))), _LOGIN.sub("", text))
    return _CONDA_TOKEN.sub(r"\1/t/***", text)


def public_url(url: str) -> str:
    """For locks: the URL as someone with a login of their own would write it."""
    address, _, query = _CONDA_TOKEN.sub(r"\1", _LOGIN.sub("", url)).partition("?")
    kept = [parameter for parameter in query.split("&") if parameter and _HARMLESS.fullmatch(parameter)]
    return f"{address}?{'&'.join(kept)}" if kept else address


def is_secret(name: str, value: str) -> bool:
    """For a setting, which cannot be stored in part. It errs the other way: only what is surely one."""
    is_named_so = re.fullmatch(rf"(?i)(\w*_)?{_SECRET_NAME}", name) and re.fullmatch(r"[^\s/$]\S{7,}", value)
    return bool(is_named_so or _LOGIN.search(value) or _SECRET_PARAMETER.search(value))
