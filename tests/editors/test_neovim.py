"""Drives headless Neovim with the very set-up that the manual gives."""

import json
import os
import re
import subprocess

from project import FIXTURES

SCRIPT = """
local function ask(method, params)
  return vim.lsp.get_clients()[1]:request_sync(method, params, 60000, 0).result
end
local function open(file)
  vim.cmd.edit(file)
  assert(vim.wait(60000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end))
  ask("workspace/executeCommand", { command = "reqlens.status", arguments = { vim.empty_dict() } })
end
local function at(line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  return vim.lsp.util.make_position_params(0, vim.lsp.get_clients()[1].offset_encoding)
end

open("pump/sensors.py")
local hover = ask("textDocument/hover", at(4, 6)).contents.value
assert(vim.wait(60000, function() return #vim.lsp.codelens.get({ bufnr = 0 }) > 0 end))
local row = {}
for _, found in ipairs(vim.lsp.codelens.get({ bufnr = 0 })) do
  local start = found.lens.range.start
  if start.line == 3 then row[start.character + 1] = found.lens.command.title end
end
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action) return action.title == "Accept the link to SRS-14" end,
})
assert(vim.wait(60000, function() return vim.fn.glob(".reqlens/decisions/*.json") ~= "" end))
open("issues/WI-29.md")
local tag = ask("textDocument/completion", at(5, 7)).items[1].label
io.stdout:write(vim.json.encode({ hover = hover, row = row, tag = tag }))
"""


def test_hover_lenses_code_actions_and_completion(program, demo, tmp_path):
    manual = (FIXTURES.parent / "docs" / "editors.md").read_text("utf-8")
    (tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "use.lua").write_text(SCRIPT)
    done = subprocess.run(
        [program("nvim"), "--headless", "-i", "NONE", "-u", tmp_path / "init.lua", "-l", tmp_path / "use.lua"],
        cwd=demo.root, env={**os.environ, "XDG_STATE_HOME": str(tmp_path)}, capture_output=True,
        text=True, timeout=300,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert ("SRS-14" in found["hover"], found["tag"]) == (True, "power")
    assert (found["row"][0][:6], *found["row"][1:3]) == ("SRS-14", "Accept", "Reject")
    assert demo.states()["SRS-14", "pump/sensors.py::detect_occlusion"] == "accepted"
