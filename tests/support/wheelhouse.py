"""A lab with two users, and a web server for its wheelhouse."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Static(SimpleHTTPRequestHandler):
    """Python's own static server, which knows no ranges. Like most others, this one lists no folder."""

    def list_directory(self, path):
        self.send_error(403)

    def log_message(self, *args):
        pass


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Static, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{http.server_port}"
        finally:
            http.shutdown()


def user(folder, name, **settings):
    """Returns the variables of a user with settings and a signing key of their own."""
    file = folder / f"{name}.yaml"
    file.write_text(json.dumps({"signing_key": f"{name}.key", **settings}))
    return {"MLKILN_SETTINGS": str(file), "no_proxy": "127.0.0.1"}


def entries(folder):
    return sorted(path for path in folder.iterdir() if path.is_dir())
