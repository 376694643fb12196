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


def gemini_events(reply, number):
    if isinstance(reply, str):
        part = {"text": reply}
    else:
        part = {"functionCall": {"name": reply["name"], "args": reply["input"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}]


def chat_events(reply, number):
    """OpenAI's chat completions, which Copilot and OpenCode speak to a provider of one's own."""
    if isinstance(reply, str):
        delta, finish = {"content": reply}, "stop"
    else:
        function = {"name": reply["name"], "arguments": json.dumps(reply["input"])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "model": "mock"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]


EVENTS_BY_PATH_ENDING = {
    "/v1/messages": claude_events,
    "/v1/responses": codex_events,
    ":streamGenerateContent": gemini_events,
    "/v1/chat/completions": chat_events,
}


def events_for(url):
    for ending, events in EVENTS_BY_PATH_ENDING.items():
        if url.partition("?")[0].endswith(ending):
            return events
    return None


def main():
    job, requests = json.load(sys.stdin), []

    class Model(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            events = events_for(self.path)
            if not events:
                return self.send_error(404)
            request, reply = json.loads(body), "Done."
            is_for_a_title = events is chat_events and not request.get("tools")
            if not is_for_a_title:
                requests.append(request)
                reply = job["replies"].pop(0) if job["replies"] else reply
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(reply, len(requests)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if events is chat_events:
                self.wfile.write(b"data: [DONE]\n\n")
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
