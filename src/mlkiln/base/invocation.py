"""How the user started mlkiln, so that advice shows commands that work for them."""

_prefix = "mlkiln "


def set_invocation(prefix: str) -> None:
    """Record what comes before a command's name, such as `./invoke ` or `invoke kiln.`."""
    global _prefix
    _prefix = prefix


def invocation(command: str) -> str:
    """Return the line that runs a command such as `lock --out FILE`."""
    return _prefix + command
