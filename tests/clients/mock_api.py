"""Runs a real client against a scripted model. Start it in a network namespace of its own.

Reads {"command", "env", "cwd", "replies"} on stdin. A reply is text, or {"name", "input"} for a
tool call. Prints the requests that the client made and what it wrote.
"""

import fcntl
import http.server
import json
import socket
import struct
import subprocess
import sys
import threading

PORT = 8099


def bring_up_loopback():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this is not an empty namespace"
    set_flags, up_and_running = 0x8914, 0x41
    with socket.socket() as control:
        fcntl.ioctl(control, set_flags, struct.pack("16sH14x", b"lo", up_and_running))


def claude_events(reply, number):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
    stop = "end_turn" if isinstance(reply, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_events(reply, number):
    if isinstance(reply, str):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": reply}],
        }
    else:
        call = {"call_id": f"call_{number}", "arguments": json.dumps(reply.pop("input"))}
        item = {"type": "function_call", **call, **reply}
    response = {"id": f"response_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def main():
    job, requests = json.load(sys.stdin), []

    class Model(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            events = {"/v1/messages": claude_events, "/v1/responses": codex_events}.get(
                self.path.partition("?")[0]
            )
            if not events:
                return self.send_error(404)
            requests.append(json.loads(body))
            reply = job["replies"].pop(0) if job["replies"] else "Done."
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(reply, len(requests)):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            return None

        def log_message(self, *_):
            pass

    bring_up_loopback()
    server = http.server.ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(
        job["command"],
        env=job["env"],
        cwd=job["cwd"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    json.dump(
        {"requests": requests, "output": done.stdout + done.stderr, "code": done.returncode},
        sys.stdout,
    )


if __name__ == "__main__":
    main()
