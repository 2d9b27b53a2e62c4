"""An HTTP server on loopback that serves files, and misbehaves on request."""

import base64
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server:
    """`files` maps a path to bytes. Each entry of `faults` answers one request instead: fault(handler, content).

    With `tls`, a certificate and its key, it speaks HTTPS. With `login`, as USER:PASSWORD, it refuses others.
    """

    def __init__(self, tls=None, login=None):
        self.files, self.faults, self.requests = {}, [], []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append((self.path, dict(self.headers)))
                server.answer(self)

            do_HEAD = do_CONNECT = do_GET

            def log_message(self, *args):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.handle_error = lambda *args: None  # clients hang up on purpose
        self.login, self.port = login, self._http.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True, do_handshake_on_connect=False)

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def url_with(self, login):
        return self.url.replace("://", f"://{login}@")

    def answer(self, handler):
        if self.login and handler.headers.get("Authorization") != basic(self.login):
            return reply(handler, 401, WWW_Authenticate='Basic realm="test"')
        return (self.faults.pop(0) if self.faults else serve)(handler, self.files.get(handler.path))

    def add(self, path, content):
        self.files[path] = content
        return self.url + path

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()


class Proxy(Server):
    """Passes requests on to the one Server that it is given, and to nothing else."""

    def __init__(self, behind, login=None):
        super().__init__(login=login)
        self._behind = behind

    def answer(self, handler):
        if self.login and handler.headers.get("Proxy-Authorization") != basic(self.login):
            return reply(handler, 407, Proxy_Authenticate='Basic realm="test"')
        if handler.command == "CONNECT" and handler.path == f"127.0.0.1:{self._behind.port}":
            return self._tunnel(handler)
        if not handler.path.startswith(f"{self._behind.url}/"):
            return reply(handler, 403)
        handler.path = handler.path.removeprefix(self._behind.url)
        return self._behind.answer(handler)

    def _tunnel(self, handler):
        with socket.create_connection(("127.0.0.1", self._behind.port)) as far:
            handler.send_response(200)
            handler.end_headers()
            other = {far: handler.connection, handler.connection: far}
            while (ready := select.select(list(other), [], [], 10)[0]) and (data := ready[0].recv(1 << 16)):
                other[ready[0]].sendall(data)


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


def reply(handler, status, body=b"", **headers):
    handler.send_response(status)
    for name, value in ({"Content_Length": len(body)} | headers).items():
        handler.send_header(name.replace("_", "-"), str(value))
    handler.end_headers()
    handler.wfile.write(b"" if handler.command == "HEAD" else body)
    handler.wfile.flush()


def serve(handler, content):
    first, _, last = handler.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
    start = int(first or 0)
    if content is None:
        reply(handler, 404)
    elif last:
        start, end = (start, int(last) + 1) if first else (max(0, len(content) - int(last)), len(content))
        part = content[start:end]
        reply(handler, 206, part, Content_Range=f"bytes {start}-{start + len(part) - 1}/{len(content)}")
    elif not start:
        reply(handler, 200, content, Content_Type="text/html" if handler.path.endswith("/") else "application/x-any")
    elif start >= len(content):
        reply(handler, 416)
    else:
        reply(handler, 206, content[start:], Content_Range=f"bytes {start}-{len(content) - 1}/{len(content)}")
