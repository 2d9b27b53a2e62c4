"""Keeps passwords and tokens out of whatever is shown or stored."""

import re

from mlkiln.base.variables import is_variable, with_variable_names

# A login is `user:password@` or `token@`. An ssh user name is no secret, and the URL needs it.
# A password may hold an unescaped `/` or `@`.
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
    """Hide the login and the tokens of every URL in a text that is to be shown."""
    if "://" not in text:
        return text
    text = _LOGIN.sub("", with_variable_names(text))
    text = _QUERY.sub(_masked_query, text)
    return _CONDA_TOKEN.sub(r"\1/t/***", text)


def _masked_query(url: re.Match[str]) -> str:
    address, query = url.groups()
    parameters = []
    for parameter in query.split("&"):
        name, equals, _ = parameter.partition("=")
        if _HARMLESS.fullmatch(parameter):
            parameters.append(parameter)
        elif equals:
            parameters.append(f"{name}=***")
        else:
            parameters.append("***")
    return address + "&".join(parameters)


def public_url(url: str) -> str:
    """Return the URL as someone with a login of their own would write it, for use in locks.

    A secret that was given as ${NAME} is written so again, and stays in its place.
    """
    url = _LOGIN.sub(_login_if_a_variable, with_variable_names(url))
    url = _CONDA_TOKEN.sub(r"\1", url)
    address, _, query = url.partition("?")
    kept = []
    for parameter in filter(None, query.split("&")):
        if _HARMLESS.fullmatch(parameter) or is_variable(parameter.partition("=")[2]):
            kept.append(parameter)
    if not kept:
        return address
    return f"{address}?{'&'.join(kept)}"


def _login_if_a_variable(login: re.Match[str]) -> str:
    secret = login[0].removesuffix("@").split(":", 1)[-1]
    return login[0] if is_variable(secret) else ""


def is_secret(name: str, value: str) -> bool:
    """Tell whether a setting surely holds a secret.

    A setting cannot be stored in part, so this errs the other way from the functions that hide a URL's secrets.
    """
    has_secret_name = re.fullmatch(rf"(?i)(\w*_)?{_SECRET_NAME}", name)
    looks_like_token = re.fullmatch(r"[^\s/$]\S{7,}", value)  # one long word, and neither a path nor a variable
    if has_secret_name and looks_like_token:
        return True
    return bool(_LOGIN.search(value) or _SECRET_PARAMETER.search(value))
