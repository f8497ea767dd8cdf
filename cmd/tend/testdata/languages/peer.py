"""A language server (lsp) or debug adapter (dap) that misbehaves on request."""
import json
import os
import pathlib
import sys
import time


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def send(**message):
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def misbehave(word: str) -> None:
    if word == "die":
        sys.exit("out of memory")
    if word == "hang":
        time.sleep(600)


def span(line: int, start: int, end: int) -> dict:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def language_server() -> None:
    """Each line that starts with "bad" is an error. A rename does what its new name says."""
    texts = {}
    for message in messages():
        method, params, result = message.get("method"), message.get("params") or {}, None
        document = params.get("textDocument", {})
        uri = document.get("uri")
        edit = [{"range": span(0, 0, 3), "newText": "newer"}]
        if method == "initialize":
            result = {"capabilities": {"renameProvider": True, "hoverProvider": True, "codeActionProvider": True}}
        elif method in ("textDocument/didOpen", "textDocument/didChange"):
            texts[uri] = params.get("contentChanges", [document])[0]["text"]
            lines = texts[uri].splitlines()
            if "mute" not in lines:
                found = [{"range": span(i, 0, 3), "message": line} for i, line in enumerate(lines) if line.startswith("bad")]
                send(jsonrpc="2.0", method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": found})
        elif method == "textDocument/hover":
            misbehave(texts[uri].splitlines()[params["position"]["line"]])
            send(jsonrpc="2.0", id="unasked", method="workspace/applyEdit", params={"edit": {"changes": {uri: edit}}})
            result = {"contents": [{"language": "text", "value": "well"}, "see " + os.path.abspath("../outside/far.toy")]}
        elif method == "textDocument/codeAction":
            result = [{"title": "Run it", "command": "toy.run"}, {"title": "Replace it", "edit": {"changes": {uri: edit}}}]
        elif method == "textDocument/rename":
            other = {"outside": "../outside/far.toy", "protected": ".git/near.toy", "private": ".env", "linked": "link.toy"}.get(params["newName"])
            changes = {pathlib.Path(os.path.abspath(other)).as_uri(): edit} if other else {uri: edit + [{"range": span(0, 1, 2), "newText": ""}]}
            result = {"changes": {uri: edit, **changes}}
        if method and "id" in message:
            send(jsonrpc="2.0", id=message["id"], result=result)


def debug_adapter() -> None:
    """Its program stops at once. An expression does what it says."""
    for message in messages():
        command, body = message["command"], {}
        if command == "evaluate":
            misbehave(message["arguments"]["expression"])
        if command == "stackTrace":
            body = {"stackFrames": [{"id": 1, "name": "start", "line": 1, "source": {"path": os.path.abspath(sys.argv[2])}}]}
        send(type="response", request_seq=message["seq"], success=True, body=body)
        if command == "launch":
            send(type="event", event="initialized")
            send(type="event", event="output", body={"category": "stdout", "output": "noise\n" * 100000 + "last\n"})
            send(type="event", event="stopped", body={"reason": "entry", "threadId": 1})


language_server() if sys.argv[1] == "lsp" else debug_adapter()
