"""Small repositories, as papers leave them."""

import os
import subprocess


def repository(folder, files, day=None):
    """Write the files, and with a day commit them on it. Call it again for a later commit."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    if day:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {f"GIT_{who}_DATE": f"{day}T12:00:00Z" for who in ("AUTHOR", "COMMITTER")}
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Work"]):
            subprocess.run(["git", *words], cwd=folder, env=env | {"GIT_CONFIG_GLOBAL": os.devnull}, check=True)
    return folder
