"""A web server on 127.0.0.1 whose answers a test scripts."""

import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


def answer(status, body=b"", length=True, **headers):
    """`length` is True for the real one, None for no header, or the length to claim."""
    def send(request):
        request.send_response(status)
        if length is not None:
            request.send_header("Content-Length", len(body) if length is True else length)
        for name, value in headers.items():
            request.send_header(name.replace("_", "-"), value)
        request.end_headers()
        request.wfile.write(body)
    return send


def stall(request):
    answer(200, b"SQLite", length=10000)(request)
    request.server.stalled.set()
    request.server.closing.wait(60)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        script = self.server.answers.get(urlsplit(self.path).path, [answer(404)])
        with suppress(ConnectionError):
            (script.pop(0) if len(script) > 1 else script[0])(self)

    def do_CONNECT(self):
        self.path = "/tunnel"
        self.do_GET()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`answers` gives each path a list of answers, of which the last is repeated."""

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests = {}, []
        self.stalled, self.closing = threading.Event(), threading.Event()
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def publish(self, folder):
        for path in folder.rglob("*"):
            if path.is_file():
                self.answers[f"/{path.relative_to(folder)}"] = [answer(200, path.read_bytes())]


@contextmanager
def serve(certificate=None):
    with Server(certificate) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
