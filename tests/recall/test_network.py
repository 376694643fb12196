"""The model's libraries send nothing but the requests for its files."""

import hashlib
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.machines import PROJECT
from vault_tool.machine.config import Config
from vault_tool.recall.semantic.model import Model

COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
FETCH = """
import sys
from vault_tool.recall.semantic.model import Model
Model(sys.argv[1]).fetch()
"""
WATCH_THE_IMPORT = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
import vault_tool.recall.semantic.embedder
"""


class Hub(BaseHTTPRequestHandler):
    """Serves every file. A model of the account `401` or `403` is refused so without a token."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers))
        account = self.path.split("/")[1]
        is_refused = account.isdigit() and "Authorization" not in self.headers
        self.send_response(int(account) if is_refused else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("Content-Length", "2")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


@pytest.fixture
def fetch(bare):
    """Fetches a model as a user who is logged in, inside an agent, and returns the requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()

        def fetch(name):
            server.requests = []
            env = {"HF_HUB_OFFLINE": "0", "HF_TOKEN": "made-up", "AI_AGENT": "some-agent"}
            env["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
            bare.spawn([sys.executable, "-c", FETCH, name], **env)
            return server.requests

        yield fetch
        server.shutdown()


def test_the_default_model_is_fetched_at_its_commit_and_says_nothing_of_the_user(fetch):
    requests = fetch(Config().model)
    start = f"/{Config().model}/resolve/{COMMIT}"
    files = {f"{start}/tokenizer.json", f"{start}/onnx/model_quantized.onnx"}
    assert {path for path, _ in requests} == files
    for _, headers in requests:
        assert "Authorization" not in headers
        assert "agent" not in headers["User-Agent"]


@pytest.mark.parametrize(("name", "revision"), [("me/small", "main"), ("me/small@v2", "v2")])
def test_the_setting_can_name_a_revision(fetch, name, revision):
    assert fetch(name)[0][0] == f"/me/small/resolve/{revision}/tokenizer.json"
    assert Model(name).files()
    assert Model(name).label == "small"
    assert Model(name).cache_name != Model("me/small@v3").cache_name


@pytest.mark.parametrize("name", ["401/private", "403/private"])
def test_the_token_is_sent_only_once_the_hub_has_refused(fetch, name):
    (_, first), *_, (_, last) = fetch(name)
    assert "Authorization" not in first
    assert last["Authorization"] == "Bearer made-up"


def test_a_model_that_an_earlier_release_fetched_is_kept_with_its_embeddings(bare, fetch):
    released_name = "minilm-n4nx2r"
    folder = bare.home / ".cache/vault-tool/models" / released_name
    (folder / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (folder / name).touch()
    assert fetch(Config().model) == []
    assert Model(Config().model).cache_name == released_name


@pytest.mark.parametrize("env", [{}, {"ORT_DISABLE_TELEMETRY": "0"}])
def test_onnxruntimes_telemetry_is_off_before_it_is_imported(bare, env):
    assert bare.spawn([sys.executable, "-c", WATCH_THE_IMPORT], **env).stdout.strip() == "1"


@pytest.mark.parametrize(
    ("library", "module"), [("onnxruntime", "embedder.py"), ("huggingface_hub", "model.py")]
)
def test_only_the_module_that_turns_off_its_telemetry_imports_a_library(library, module):
    importers = []
    for file in (*PROJECT.glob("vault_tool/**/*.py"), *PROJECT.glob("benchmarks/**/*.py")):
        if re.search(rf"(?m)^\s*(import|from) {library}\b", file.read_text("utf-8")):
            importers.append(file.relative_to(PROJECT))
    assert importers == [Path("vault_tool/recall/semantic", module)]


def test_the_job_fetches_the_model_once_after_setup_and_never_unasked(bare):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        server.requests = []
        env = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        try:
            bare.init().run("background", **env)
            bare.run("setup", "--yes", **env)
            assert server.requests == []
            bare.run("background", **env)
        finally:
            server.shutdown()
    assert Model(Config().model).files()
    assert not list(bare.state.glob("setup-*"))
