"""The server says only what its client understands, and keeps to the protocol's life cycle."""

import json
import subprocess

import pytest

from editor import Refused
from project import CODE, CUT_OFF, SPEC

ISSUES = {f"issues/{n}.md": "---\ntags: [bug]\n---\n# The lamp blinks\n" for n in range(4)}


def test_a_basic_client_gets_plain_text_and_commands(kettle, start):
    kettle.replace(SPEC, "shall switch", "shall **switch** `a_b` 2*3")
    editor = start(kettle.write(ISSUES), is_basic=True, options={"writeMarkers": True})
    editor.open(CODE)
    contents = editor.ask("hover", CODE, "cut_off")["contents"]
    assert contents["kind"] == "plaintext"
    assert "- REQ-1 Dry-boil cut-off" in contents["value"]
    assert "shall switch a_b 2*3" in contents["value"]
    actions = editor.actions(CODE, "def cut_off")
    assert all(isinstance(action["command"], str) for action in actions.values())
    editor.click(actions["Accept the link to REQ-1"])
    editor.wait_for("window/showMessage", lambda said: "takes no edits" in said["message"])
    assert kettle.states() == {("REQ-1", CUT_OFF): "accepted"}
    at = editor.open("issues/9.md", "---\ntags: [‸\n---\n# The lamp blinks\n")
    assert "labelDetails" not in editor.completions("issues/9.md", at)[0]


def test_edits_name_the_version_and_only_the_wanted_actions_come(kettle, start):
    editor = start(kettle.write({"a.py": "# Implements REQ-22\ndef f():\n    pass\n"}))
    editor.open("a.py")
    editor.diagnostics("a.py")
    fixes = editor.actions("a.py", "REQ-22", only=["quickfix"])
    assert {action["kind"] for action in fixes.values()} == {"quickfix"}
    assert fixes["Change to REQ-2"]["edit"]["documentChanges"][0]["textDocument"]["version"] == 1
    assert editor.actions("a.py", "REQ-22", only=["source"]) == {}


def test_an_edit_that_the_editor_refuses_is_reported(kettle, start):
    editor = start(kettle.write(ISSUES), applies=False)
    editor.open("issues/0.md")
    with pytest.raises(Refused, match=r"did not change issues/0\.md"):
        editor.command("addTags", path="issues/0.md", name="0", tags=["lamp"])


def test_requests_before_initialize_and_after_shutdown_get_the_specified_errors(kettle):
    symbols = {"method": "workspace/symbol", "params": {"query": ""}}
    with subprocess.Popen(
        ["reqlens", "serve"], cwd=kettle.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:

        def send(**message):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()

        def ask(**message):
            send(id=1, **message)
            length = int(server.stdout.readline().split(b":")[1])
            while server.stdout.readline().strip():
                pass
            return json.loads(server.stdout.read(length))

        assert ask(**symbols)["error"]["code"] == -32002
        assert ask(method="initialize", params={"capabilities": {}})["result"]
        assert ask(method="shutdown")["result"] is None
        assert ask(**symbols)["error"]["code"] == -32600
        send(method="exit")
        assert server.wait(60) == 0
