"""A scripted editor that talks to a real `reqlens serve`."""

import itertools
import json
import re
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress

PATIENCE = 60
CURSOR = "‸"


class Refused(Exception):
    pass


class Editor:
    def __init__(
        self, *projects, encoding="utf-16", watches=True, options=None, is_basic=False, applies=True
    ):
        self.project, self._encoding = projects[0], encoding
        self.process = subprocess.Popen(
            ["reqlens", "serve", "--stdio"], cwd=self.project.root, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )  # fmt: skip
        self.received, self.texts, self._applies = [], {}, applies
        self._numbers, self._replies = itertools.count(1), {}
        self._arrival, self._sending = threading.Condition(), threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "window": {"workDoneProgress": True, "showDocument": {"support": True}},
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "completion": {"completionItem": {"labelDetailsSupport": True}},
                "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
            },
            "workspace": {
                "applyEdit": True,
                "workspaceEdit": {"documentChanges": True},
                "codeLens": {"refreshSupport": True},
                "didChangeWatchedFiles": {"dynamicRegistration": watches},
            },
        }
        self.request(
            "initialize",
            capabilities={} if is_basic else capabilities,
            initializationOptions=options,
            workspaceFolders=[{"uri": self.uri_of(p.root), "name": p.root.name} for p in projects],
        )
        self.notify("initialized")

    def _listen(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(int(header.split(b":")[1])))
            if "method" not in message:
                self._replies.pop(message["id"]).set_result(message)
                continue
            if "id" in message:
                results = {
                    "workspace/applyEdit": {"applied": self._applies},
                    "window/showDocument": {"success": True},
                }
                with suppress(OSError):  # the server was ended after it asked
                    self._send(id=message["id"], result=results.get(message["method"]))
            with self._arrival:
                self.received.append(message)
                self._arrival.notify_all()

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._sending:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        number = next(self._numbers)
        reply = self._replies[number] = Future()
        self._send(id=number, method=method, **({"params": params} if params else {}))
        if error := reply.result(PATIENCE).get("error"):
            raise Refused(error["message"])
        return reply.result().get("result")

    def command(self, verb, **argument):
        return self.request(
            "workspace/executeCommand", command=f"reqlens.{verb}", arguments=[argument]
        )

    def click(self, command):
        return self.request(
            "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
        )

    def wait_for(self, method, holds=lambda params: True):
        """The first message of that method, not yet waited for, whose parameters fit."""

        def first():
            return next(
                (m for m in self.received if m["method"] == method and holds(m.get("params"))), None
            )

        with self._arrival:
            message = self._arrival.wait_for(first, PATIENCE)
            assert message, f"no fitting {method} among {self.received}"
            self.received.remove(message)
        return message.get("params")

    def diagnostics(self, path, holds=bool):
        def fits(params):
            return params["uri"] == self.uri(path) and holds(params["diagnostics"])

        return self.wait_for("textDocument/publishDiagnostics", fits)["diagnostics"]

    # Documents

    def uri(self, path):
        """With the drive letter in lower case, as the server spells files that are not open."""
        uri = self.uri_of(self.project.root / path)
        return re.sub(r"^file:///[A-Z]:", lambda start: start[0].lower(), uri)

    def uri_of(self, file):
        return file.as_uri()

    def open(self, path, text=None):
        """Waits until the server is up to date, and returns the position of the cursor mark."""
        text = self.project.read(path) if text is None else text
        self.texts[path] = text.replace(CURSOR, "")
        item = {"uri": self.uri(path), "languageId": "", "version": 1, "text": self.texts[path]}
        self.notify("textDocument/didOpen", textDocument=item)
        self.command("status")
        return self._position(text[: text.find(CURSOR)])

    def type(self, path, old, new):
        """Replaces some text, and tells the server only the range."""
        start = self.texts[path].index(old)
        ends = (self._position(self.texts[path][:at]) for at in (start, start + len(old)))
        change = {"range": dict(zip(("start", "end"), ends, strict=True)), "text": new}
        self.texts[path] = self.texts[path].replace(old, new, 1)
        version = {"uri": self.uri(path), "version": next(self._numbers)}
        self.notify("textDocument/didChange", textDocument=version, contentChanges=[change])

    def save(self, path):
        self.project.write({path: self.texts[path]})
        self.notify("textDocument/didSave", textDocument={"uri": self.uri(path)})

    def changed_on_disk(self, *paths):
        changes = [{"uri": self.uri(path), "type": 2} for path in paths]
        self.notify("workspace/didChangeWatchedFiles", changes=changes)

    def _position(self, before):
        *lines, last = re.split(r"\r\n|\r|\n", before)
        units = (
            len(last.encode("utf-16-le")) // 2 if self._encoding == "utf-16" else len(last.encode())
        )
        return {"line": len(lines), "character": units}

    def position_of(self, path, text):
        return self._position(self.texts[path][: self.texts[path].index(text)])

    def applied(self, path, edit):
        """The document's text after one of the server's text edits."""
        text = self.texts[path]
        offsets = [
            next(
                at for at in range(len(text) + 1) if self._position(text[:at]) == edit["range"][end]
            )
            for end in ("start", "end")
        ]
        return text[: offsets[0]] + edit["newText"] + text[offsets[1] :]

    # Features

    def ask(self, feature, path, at, **more):
        position = self.position_of(path, at) if isinstance(at, str) else at
        document = {"uri": self.uri(path)}
        return self.request(
            f"textDocument/{feature}", textDocument=document, position=position, **more
        )

    def hover(self, path, at):
        found = self.ask("hover", path, at)
        return found and found["contents"]["value"]

    def completions(self, path, at, **more):
        found = self.ask("completion", path, at, **more)
        return sorted(found["items"], key=lambda item: item["sortText"]) if found else []

    def lenses(self, path, at=None):
        found = self.request("textDocument/codeLens", textDocument={"uri": self.uri(path)})
        line = at and self.position_of(path, at)["line"]
        return [x["command"] for x in found if not at or x["range"]["start"]["line"] == line]

    def actions(self, path, at, **context):
        position = self.position_of(path, at)
        found = self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(path)},
            range={"start": position, "end": position},
            context={"diagnostics": [], **context},
        )
        return {action["title"]: action for action in found}

    def after(self, path, action):
        """The document's text after a code action's edit."""
        (edit,) = self.edits(path, action["edit"])
        return self.applied(path, edit)

    def edits(self, path, workspace_edit):
        changes = workspace_edit["documentChanges"]
        return next(x["edits"] for x in changes if x["textDocument"]["uri"] == self.uri(path))


def titles(commands):
    return [command["title"] for command in commands]
