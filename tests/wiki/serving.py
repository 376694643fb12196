"""The real server in a process of its own, and a client for it that is no browser."""

import http.client
import os
import re
import subprocess
from contextlib import contextmanager
from html import unescape
from typing import NamedTuple
from urllib.parse import urlencode


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    def value_of(self, name):
        """The value of the first field with this name."""
        return unescape(re.search(rf'name="{name}" value="([^"]*)"', self.text)[1])


class Served:
    def __init__(self, process, printed):
        self.process = process
        self.entrance = re.search(r"http://\S+", printed)[0]
        self.origin, _, self.token = self.entrance.partition("/?token=")
        self.host = self.origin.removeprefix("http://")
        self.cookie = f"vault-tool-{self.host.partition(':')[2]}={self.token}"

    def send(self, method, path, fields=None, **headers):
        """Send exactly these headers, and follow no redirect."""
        connection = http.client.HTTPConnection(self.host, timeout=120)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, fields and urlencode(fields, doseq=True), headers)
        response = connection.getresponse()
        answer = Answer(response.status, response.headers, response.read().decode())
        connection.close()
        return answer

    def get(self, path):
        return self._followed(self.send("GET", path, Cookie=self.cookie))

    def post(self, path, **fields):
        answer = self.send("POST", path, fields or None, Cookie=self.cookie, Origin=self.origin)
        return self._followed(answer)

    def _followed(self, answer):
        return self.get(answer.headers["Location"]) if answer.status == 303 else answer


@contextmanager
def serving(machine, *options, at_a_terminal=True, cwd=None, **env):
    if at_a_terminal:
        import pty

        ours, theirs = pty.openpty()
    else:
        ours, theirs = os.pipe()
    process = subprocess.Popen(
        [*machine.tool, "wiki", "serve", "--port", "0", *options],
        stdin=theirs if at_a_terminal else subprocess.DEVNULL,
        stdout=theirs,
        env=machine.env | env,
        cwd=cwd or machine.home,
    )
    os.close(theirs)
    with process, open(ours, encoding="utf-8") as output:
        try:
            yield Served(process, output.readline())
        finally:
            process.kill()
