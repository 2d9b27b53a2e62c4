"""Asks the real pip what it would install. As a program, it imports pip once and forks for each question."""

import json
import os
import subprocess
import sys
from pathlib import Path

_DRY_RUN = (
    "install",
    "--dry-run",
    "--ignore-installed",
    "--no-build-isolation",
    "--no-cache-dir",
    "--disable-pip-version-check",
    "--no-input",
)


class RealPip:
    def __enter__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        return self

    def __exit__(self, *error):
        self._process.communicate()

    def report(self, requirements, *flags):
        """Return the entries of pip's report, or None if it refuses. What it said is in pip.log, beside the list."""
        folder = requirements.parent
        question = {
            "args": [*_DRY_RUN, "--report=report.json", f"--requirement={requirements}", *flags],
            "folder": str(folder),
            "env": dict(os.environ),
        }
        print(json.dumps(question), file=self._process.stdin, flush=True)
        if int(self._process.stdout.readline()):
            return None
        return json.loads((folder / "report.json").read_text())["install"]


def _serve():
    import pip._internal.commands.install
    import pip._internal.resolution.resolvelib.resolver  # noqa: F401 - so that no child has to
    from pip._internal.cli.main import main

    for line in sys.stdin:
        question = json.loads(line)
        child = os.fork()
        if child:
            print(os.waitpid(child, 0)[1], flush=True)
            continue
        os.chdir(question["folder"])
        os.environ.clear()
        os.environ.update(question["env"])
        with Path("pip.log").open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        os._exit(main(question["args"]))


if __name__ == "__main__":
    _serve()
