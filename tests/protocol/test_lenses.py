import pytest

from editor import Refused, titles
from project import CODE, CUT_OFF, REMIND, SPEC


def lens(editor, path, at, title):
    return next(
        command for command in editor.lenses(path, at) if command["title"].startswith(title)
    )


def test_likely_links_stand_above_code_and_above_requirements(kettle, start):
    editor = start(kettle)
    editor.open(CODE)
    editor.open(SPEC)
    first, *choices = titles(editor.lenses(CODE, "def cut_off"))[:3]
    assert first.startswith("REQ-1 Dry-boil cut-off · ")
    assert choices == ["Accept", "Reject"]
    assert titles(editor.lenses(SPEC, "## REQ-2"))[0].startswith("remind · ")
    editor.click(lens(editor, CODE, "def cut_off", "REQ-1"))
    shown = editor.wait_for("window/showDocument")
    assert (shown["uri"], shown["selection"]["start"]["line"]) == (editor.uri(SPEC), 2)


def test_unrelated_code_gets_no_lens(kettle, start):
    editor = start(
        kettle.write({"src/sums.py": "def add(left, right):\n    return left + right\n"})
    )
    editor.open("src/sums.py")
    assert editor.lenses("src/sums.py") == []


def test_a_click_shows_at_once_moves_nothing_and_can_be_undone(demo, start):
    editor, path = start(demo), "pump/sensors.py"
    editor.open(path)
    before = titles(editor.lenses(path))
    editor.click(lens(editor, path, "def detect_occlusion", "Accept"))
    at_once = titles(editor.lenses(path))
    editor.command("status")
    assert titles(editor.lenses(path))[:4] == at_once[:4]
    assert at_once[:3] == ["SRS-14 Downstream occlusion · accepted", "✓ Decision saved", "Undo"]
    assert len("✓ Decision saved") >= len("Accept | Reject")
    editor.click(lens(editor, path, "def detect_occlusion", "Undo"))
    editor.command("status")
    assert titles(editor.lenses(path))[:3] == before[:3]


def test_decided_links_fold_into_one_lens(kettle, start):
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.run("reject", "REQ-3", CUT_OFF)
    editor = start(kettle)
    editor.open(CODE)
    (folded,) = editor.lenses(CODE, "def cut_off")
    assert folded["title"] == "✓ REQ-1 · 1 rejected"
    editor.click(folded)
    assert "Drop" in titles(editor.lenses(CODE, "def cut_off"))


def test_the_number_of_lenses_is_a_setting(kettle, start):
    editor = start(kettle, options={"maxLinks": 0})
    editor.open(CODE)
    assert editor.lenses(CODE) == []
    editor.notify("workspace/didChangeConfiguration", settings={"reqlens": {"maxLinks": 1}})
    assert titles(editor.lenses(CODE, "def cut_off"))[1:] == ["Accept", "Reject", "More"]


def test_code_actions_decide_and_link_by_hand(kettle, start):
    editor = start(kettle)
    editor.open(CODE)
    editor.open(SPEC)
    editor.click(editor.actions(CODE, "water_level <")["Accept the link to REQ-1"]["command"])
    editor.click(editor.actions(SPEC, "shall switch")["Link REQ-1 to…"]["command"])
    editor.click(editor.actions(CODE, "boils >=")["Link remind to REQ-1"]["command"])
    assert kettle.states() == {("REQ-1", CUT_OFF): "accepted", ("REQ-1", REMIND): "accepted"}
    editor.click(editor.actions(CODE, "boils >=")["Undo the latest decision on remind"]["command"])
    assert list(kettle.states()) == [("REQ-1", CUT_OFF)]


def test_a_stale_link_shows_its_change_and_one_click_confirms_it(kettle, start):
    kettle.commit().run("accept", "REQ-1", CUT_OFF)
    editor = start(kettle)
    editor.open(CODE)
    editor.open(SPEC)
    editor.type(SPEC, "shall switch", "shall never switch")
    (diagnostic,) = editor.diagnostics(SPEC)
    assert (diagnostic["code"], "never" in diagnostic["message"]) == ("stale", True)
    assert "never" in lens(editor, CODE, "def cut_off", "⚠ REQ-1")["title"]
    assert "+The kettle shall never" in editor.hover(CODE, "cut_off")
    editor.save(SPEC)
    editor.click(lens(editor, CODE, "def cut_off", "Confirm"))
    assert editor.diagnostics(SPEC, lambda found: not found) == []


def test_a_dangling_link_is_re_pointed_by_a_quick_fix(kettle, start):
    kettle.run("accept", "REQ-1", CUT_OFF)
    editor = start(kettle.write({CODE: "def guard(probe):\n    return probe.dry\n"}))
    editor.open(SPEC)
    editor.diagnostics(SPEC)
    editor.click(editor.actions(SPEC, "## REQ-1")["Re-point the link to guard"]["command"])
    assert kettle.states() == {("REQ-1", f"{CODE}::guard"): "accepted"}


@pytest.mark.parametrize(
    ("habit", "written"),
    [
        ("", "# Implements REQ-1\ndef cut_off"),
        ("# @implements REQ-2", "# @implements REQ-1\ndef cut_off"),
        ("# [impl->REQ-2]", "# [impl->REQ-1]\ndef cut_off"),
        (
            "# @relation(REQ-2, scope=file)",
            'boil.\n\n    @relation(REQ-1, scope=function)\n    """',
        ),
    ],
)
def test_a_marker_is_written_as_the_project_writes_them(kettle, start, habit, written):
    editor = start(kettle.write({"other.py": habit}), options={"writeMarkers": True})
    editor.open(CODE)
    by_action = editor.after(
        CODE, editor.actions(CODE, "def cut_off")["Accept and write a marker for REQ-1"]
    )
    editor.command("accept", source="REQ-1", target=CUT_OFF)
    assert editor.after(CODE, editor.wait_for("workspace/applyEdit")) == by_action
    assert written in by_action
    assert kettle.write({CODE: by_action}).states()["REQ-1", CUT_OFF] == "declared"


def test_after_a_click_every_row_still_follows_the_files_and_decisions(kettle, start):
    editor = start(kettle)
    editor.open(CODE)
    editor.open(SPEC)
    editor.click(lens(editor, CODE, "def cut_off", "Accept"))
    editor.command("accept", source="REQ-3", target=REMIND)
    assert titles(editor.lenses(CODE, "def remind"))[0] == "✓ REQ-3"
    editor.type(SPEC, "shall switch", "shall never switch")
    editor.save(SPEC)
    (at_the_code,) = editor.diagnostics(CODE)
    assert (at_the_code["code"], at_the_code["range"]["start"]["character"]) == ("stale", 4)
    assert titles(editor.lenses(CODE, "def cut_off"))[0].startswith("⚠ REQ-1 · stale")
    editor.command("reject", source="REQ-3", target=REMIND)
    assert not any("✓" in title for title in titles(editor.lenses(CODE, "def remind")))


def test_one_guess_is_shown_and_the_others_are_a_click_away(kettle, start):
    editor = start(kettle)
    editor.open(CODE)
    seen = []
    for title in ("More", "Next", "Next"):
        row = editor.lenses(CODE, "def cut_off")
        seen.append(row[0]["title"][:5])
        if row[-1]["title"] == title:
            editor.click(row[-1])
    assert seen[:2] == ["REQ-1", "REQ-3"]
    editor.click(lens(editor, CODE, "def cut_off", "Done"))
    editor.command("accept", source="REQ-2", target=CUT_OFF)
    assert titles(editor.lenses(CODE, "def cut_off")) == ["✓ REQ-2", "More"]


@pytest.mark.parametrize("count", [1, 10])
def test_a_row_fits_on_a_screen_and_its_columns_ascend(kettle, start, count):
    long = "switch the element off when the water level is too low " * 3
    items = "".join(f"## KETTLE-SYSTEM-SAFETY-REQ-{n}: {long}\nIt shall {long}\n" for n in range(9))
    kettle.write({SPEC: items}).run("accept", "KETTLE-SYSTEM-SAFETY-REQ-1", REMIND)
    kettle.run("accept", "KETTLE-SYSTEM-SAFETY-REQ-2", REMIND)
    editor = start(
        kettle.write({SPEC: items.replace("It shall", "It must", 2)}), options={"maxLinks": count}
    )
    for path in (CODE, SPEC):
        editor.open(path)
        rows = {}
        for found in editor.request(
            "textDocument/codeLens", textDocument={"uri": editor.uri(path)}
        ):
            start_ = found["range"]["start"]
            rows.setdefault(start_["line"], {})[start_["character"]] = found["command"]["title"]
        assert any(row[0].startswith("⚠") for row in rows.values())
        assert all(list(row) == list(range(len(row))) for row in rows.values())
        assert max(len(" | ".join(row.values())) for row in rows.values()) <= 100


def test_a_click_on_a_lens_that_was_drawn_for_another_text_is_refused(kettle, start):
    editor = start(kettle)
    editor.open(CODE)
    accept = lens(editor, CODE, "def cut_off", "Accept")
    kettle.replace(SPEC, "shall switch", "shall NEVER switch")
    with pytest.raises(Refused, match="REQ-1 changed after it was shown"):
        editor.click(accept)
    assert kettle.decision_files() == []
    editor.type(CODE, "0.2", "0.3")
    editor.command("status")
    editor.click(lens(editor, CODE, "def cut_off", "Accept"))
    editor.save(CODE)
    assert "accepted" in kettle.states().values()


def test_an_open_bracket_keeps_the_lenses_and_adds_no_error(kettle, start):
    kettle.run("accept", "REQ-2", REMIND)
    editor = start(kettle)
    editor.open(CODE)
    editor.type(CODE, "    if water_level", "    log(element,\n    if water_level")
    assert titles(editor.lenses(CODE, "def remind"))[0] == "✓ REQ-2"
    editor.command("reject", source="REQ-3", target=REMIND)  # which has the text indexed
    assert editor.command("status")["dangling"] == 0
    editor.type(CODE, "def remind(lamp, boils):", "def other():\n    pass\n\n\nif False:")
    editor.type(CODE, "log(element,", "log(element)")
    assert not any("✓" in title for title in titles(editor.lenses(CODE)))


def test_undo_takes_out_the_marker_that_was_written(kettle, start):
    editor = start(kettle, options={"writeMarkers": True})
    editor.open(CODE)
    editor.command("accept", source="REQ-2", target=REMIND)
    editor.type(
        CODE,
        editor.texts[CODE],
        "import os\n" + editor.after(CODE, editor.wait_for("workspace/applyEdit")),
    )
    editor.command("undo")
    assert editor.after(
        CODE, editor.wait_for("workspace/applyEdit")
    ) == "import os\n" + kettle.read(CODE)


def test_the_commands(kettle, start):
    editor = start(kettle)
    assert editor.command("status")["artifacts"] == {"code": 3, "requirement": 3}
    first, second = editor.command("next", count=2)
    ends = {"source": first["source"]["id"], "target": first["target"]["id"]}
    assert first != second
    editor.command("reject", **ends)
    editor.command("reject", **ends)
    assert len(kettle.decision_files()) == 1
    assert editor.command("links", top=2) == kettle.json("links", "--top", 2)
    with pytest.raises(Refused, match="No artifact is called 'REQ-77'"):
        editor.command("accept", source="REQ-77", target=CUT_OFF)
    with pytest.raises(Refused, match="count"):
        editor.command("next", count="many")
