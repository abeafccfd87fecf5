"""A mock of an OpenAI-compatible endpoint, on loopback."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A whole HTTP answer."""

    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def completion(content, finish="stop", **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})


class Endpoint:
    """`answer` gets a request's texts, and gives the reply as an object, a string or a `Raw`."""

    def __init__(self, answer):
        self.answer, self.received = answer, []
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                texts = json.loads(body["messages"][1]["content"])
                headers = {name.lower(): value for name, value in self.headers.items()}
                endpoint.received.append({"body": body, "texts": texts, "headers": headers, "at": time.monotonic()})
                reply = endpoint.answer(texts)
                if not isinstance(reply, Raw):
                    reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
                data = json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in {"content-type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.server.shutdown()
        self.server.server_close()
