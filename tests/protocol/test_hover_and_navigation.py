import pytest

from project import CODE, CUT_OFF, SPEC


def test_hover_on_code_keeps_links_and_guesses_apart(kettle, start):
    kettle.run("accept", "REQ-3", CUT_OFF)
    editor = start(kettle)
    editor.open(CODE)
    linked, likely = editor.hover(CODE, "cut_off").split("**Likely links")
    assert all(text in linked for text in ("REQ-3", "shall blink", "accepted by Tester"))
    assert all(
        text in likely for text in ("REQ-1", "shall switch", "Shared words", "Raised because REQ-3")
    )
    assert editor.hover(CODE, "0.2") is None


def test_hover_answers_on_the_name_only_and_shows_no_signs_of_markdown(kettle, start):
    kettle.replace(SPEC, "is too low.\n", "is **too** `low`.\n\n#### Why\nFire.\n")
    editor = start(kettle)
    editor.open(CODE)
    assert [editor.hover(CODE, at) for at in ("def cut", "element, w")] == [None, None]
    editor.open("notes.txt", "REQ-1")
    for said in (editor.hover(CODE, "cut_off"), editor.hover("notes.txt", "REQ-1")):
        assert "is too low." in said
        assert "\\" not in said
        assert f"[`REQ-1`]({editor.uri(SPEC)}#L3)" in said
    assert "REQ-2" not in editor.hover(CODE, "cut_off")


def test_did_you_mean_names_the_functions_likeliest_requirement(kettle, start):
    kettle.replace(CODE, "def remind", "# Implements REQ-11\ndef remind")
    editor = start(kettle)
    editor.open(CODE)
    editor.diagnostics(
        CODE, lambda found: any("Did you mean REQ-2?" in x["message"] for x in found)
    )
    assert list(editor.actions(CODE, "REQ-11", only=["quickfix"]))[:2] == [
        "Change to REQ-2",
        "Change to REQ-1",
    ]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("tags: [bu‸g, ui]", "tags: [bug, ui]"), ("tags: ['b‸ug']", "tags: ['bug']"),
     ("tags: b‸x, ui", "tags: bug, ui"), ("parent: [RE‸Q-77]", "parent: [REQ-2]")],
)  # fmt: skip
def test_a_completion_replaces_all_of_the_word_at_the_cursor(kettle, start, typed, expected):
    editor = start(
        kettle.write({f"issues/{n}.md": "---\ntags: [bug]\n---\n# Lamp\n" for n in range(3)})
    )
    at = editor.open("issues/9.md", f"---\n{typed}\n---\n# Limescale lamp\n")
    chosen = next(
        x for x in editor.completions("issues/9.md", at) if x["label"] in ("bug", "REQ-2")
    )
    assert editor.applied("issues/9.md", chosen["textEdit"]).split("\n")[1] == expected


def test_hover_on_an_id_anywhere(kettle, start):
    kettle.write({"a.py": "def f():\n    pass  # REQ-1", "tests/test_a.py": "# REQ-1"})
    editor = start(kettle)
    editor.open("notes.txt", "Ask about REQ-1, not REQ-12.")
    said = editor.hover("notes.txt", "REQ-1")
    assert all(
        x in said for x in ("shall switch", "Implemented by", "Verified by", "Related", "REQ-3")
    )
    assert editor.hover("notes.txt", "REQ-12") is None


def test_users_text_cannot_become_markup_or_a_command(kettle, start):
    kettle.replace(SPEC, "Dry-boil cut-off", "[dry](command:evil) <img> $(zap) ![a](http://a.test)")
    editor = start(kettle)
    editor.open(CODE)
    assert r"\[dry\](command:evil) \<img\>" in editor.hover(CODE, "cut_off")
    assert not any("](" in x["title"] or "$(" in x["title"] for x in editor.lenses(CODE))


def test_definition_references_and_symbols(kettle, start):
    kettle.write({"a.py": "x = 1  # REQ-2", "issues/1.md": "# Lamp\nAbout REQ-2."})
    editor = start(kettle)
    editor.open("a.py")
    (definition,) = editor.ask("definition", "a.py", "REQ-2")
    assert (definition["uri"], definition["range"]["start"]) == (
        editor.uri(SPEC),
        {"line": 5, "character": 3},
    )
    found = editor.ask("references", "a.py", "REQ-2", context={"includeDeclaration": False})
    assert [place["uri"] for place in found] == [editor.uri("a.py"), editor.uri("issues/1.md")]
    assert [s["name"] for s in editor.request("workspace/symbol", query="limesc")] == [
        "REQ-2 Limescale reminder"
    ]


def test_ids_are_completed_likeliest_first(kettle, start):
    editor = start(kettle)
    at = editor.open(CODE, kettle.read(CODE).replace("def remind", "# REQ-‸\ndef remind"))
    assert editor.completions(CODE, at)[0]["label"] == "REQ-2"
    assert editor.completions(CODE, "boils >=") == []
    at = editor.open("issues/1.md", "---\nimplements: [‸\n---\nThe element boils dry.")
    assert editor.completions("issues/1.md", at)[0]["label"] == "REQ-1"


def test_a_quick_fix_is_there_before_the_diagnostics_have_caught_up(kettle, start):
    editor = start(kettle.write({"a.py": "# implements HERE\n"}))
    editor.open("a.py")
    editor.type("a.py", "HERE", "REQ-22")
    editor.save("a.py")
    assert all("Change to REQ-2" in editor.actions("a.py", "REQ-22") for _ in range(50))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_quick_fix_lands_right_after_odd_characters(kettle, start, encoding, line_end):
    text = "# page\x0cbreak\u2028é\nx = '😀'  # 😀 implements HERE, é\n".replace("\n", line_end)
    editor = start(kettle.write({"ü #%.py": text}), encoding=encoding)
    editor.open("ü #%.py")
    editor.type("ü #%.py", "HERE", "REQ-22")
    (diagnostic,) = editor.diagnostics("ü #%.py")
    assert diagnostic["range"]["start"] == editor.position_of("ü #%.py", "REQ-22")
    fix = editor.actions("ü #%.py", "REQ-22")["Change to REQ-2"]
    assert editor.after("ü #%.py", fix) == text.replace("HERE", "REQ-2")


@pytest.mark.parametrize(
    ("path", "at"),
    [
        ("docs/table.md", "SR-7"), ("docs/lid.sdoc", "UID: LID-1"), ("docs/needs.rst", ":id: REQ_CABLE"),
        ("docs/design.md", "`dsn~"), ("doorstop/DS001.yml", "active"), ("use-cases/UC7.txt", "Use case"),
        ("features/tap.feature", "Scenario"), (".kiro/specs/eco/requirements.md", "1. WHEN"),
        ("openspec/specs/filter/spec.md", "### Req"), ("exports/requirements.csv", "CSV-1"),
    ],
)  # fmt: skip
def test_lenses_and_hover_work_in_every_text_format(formats, start, path, at):
    line = formats.read(path).split(at)[0].count("\n") + 1
    formats.run("accept", f"{path}:{line}", "guard")
    editor = start(formats)
    editor.open(path)
    assert any("✓" in lens["title"] for lens in editor.lenses(path, at))
    assert "guard" in editor.hover(path, at)
