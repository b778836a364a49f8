import os

import pytest

from editor import titles

NEW = "issues/new.md"
BODY = "---\n# Battery warning is late\nThe battery runtime is wrong.\n"


def labels(items):
    return [item["label"] for item in items]


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("tags: [‸", "tags: [power"),
        ("tags: [bug,‸]", "tags: [bug, power]"),
        ("Labels: [bug, po‸", "Labels: [bug, power"),
        ('tags: ["po‸"]', 'tags: ["power"]'),
        ("tags: [bug,\n  ‸]", "tags: [bug,\n  power]"),
        ("labels:\n  - bug\n  - ‸", "labels:\n  - bug\n  - power"),
        ("tags:\n-‸", "tags:\n- power"),
        ("tags: bug, ‸", "tags: bug, power"),
        ("tags:‸", "tags: power"),
        (
            "title: a: b\nwho: [@me]\ntags: [‸\nstatus: open",
            "title: a: b\nwho: [@me]\ntags: [power\nstatus: open",
        ),
    ],
)
def test_tags_are_completed_however_the_list_is_typed(demo, start, typed, result):
    editor = start(demo)
    found = editor.completions(NEW, editor.open(NEW, f"---\n{typed}\n{BODY}"))
    assert editor.applied(NEW, found[0]["textEdit"]) == f"---\n{result}\n{BODY}"
    assert "% · battery" in found[0]["detail"]
    assert ("bug" in labels(found)) == ("bug" not in typed)


@pytest.mark.parametrize(
    "text",
    [
        "---\ntags: [a]\n---\nSome ‸",
        "---\ntitle: ‸\ntags: []\n---",
        "---\ntags: [a] ‸\n---",
        "---\ntags: []\n---\ntags: [‸",
    ],
)
def test_nothing_is_offered_elsewhere(demo, start, text):
    editor = start(demo)
    assert editor.completions(NEW, editor.open(NEW, text)) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("docs/lid.sdoc", "TAGS: lid, safety", "TAGS: lid, ‸", "heating"),
        ("docs/needs.rst", ":tags: power; cable", ":tags: ‸", "heating"),
        ("docs/design.md", "Tags: heating", "Tags: ‸", "heating"),
        ("docs/table.md", "| cleaning |", "| ‸ |", "heating"),
        ("doorstop/DS001.yml", "links: []", "tags: [‸]", "heating"),
        ("features/tap.feature", "@slow", "@‸", "@heating"),
    ],
)
def test_tags_are_completed_in_other_formats(formats, start, path, old, new, expected):
    editor = start(formats)
    at = editor.open(path, formats.read(path).replace(old, new))
    assert expected in [item["textEdit"]["newText"] for item in editor.completions(path, at)]


def test_tags_that_yaml_would_misread_are_quoted(project, start):
    editor = start(
        project.write({"issues/1.md": '---\ntags: [no, 1.10, "a: b", plain]\n---\n# One'})
    )
    found = editor.completions(NEW, editor.open(NEW, "---\ntags: [‸]\n---\n"))
    assert {item["textEdit"]["newText"] for item in found} == {'"no"', '"1.10"', '"a: b"', "plain"}


def test_tags_are_offered_straight_after_a_restart(demo, start):
    for file in demo.root.rglob("*"):
        os.utime(file, (1e9, 1e9))
    offered = []
    for _ in range(2):
        editor = start(demo)
        offered.append(labels(editor.completions(NEW, editor.open(NEW, "---\ntags: [‸]\n---\n"))))
        editor.request("shutdown")
    assert offered[0] == offered[1] != []


def test_the_first_item_of_a_project_is_offered_its_own_words(project, start):
    editor = start(project)
    found = editor.completions(
        NEW, editor.open(NEW, "---\ntags: [‸]\n---\n# Batteries\nThe batteries are leaking.")
    )
    assert labels(found) == ["batteries", "leaking"]
    assert found[0]["detail"].startswith("new")


def test_an_invented_tag_is_offered_once_saved_and_forgotten_once_deleted(demo, start):
    editor, other = start(demo), "issues/other.md"
    at = editor.open(NEW, "---\ntags: [‸]\n---\n# The pole clamp slips again\nThe clamp is loose.")
    before = editor.completions(NEW, at)
    editor.open(other, "---\ntags: [mechanics]\n---\n# The pole clamp slips\nThe clamp is loose.")
    assert editor.completions(NEW, at) == before
    editor.save(other)
    editor.command("status")
    assert labels(editor.completions(NEW, at))[0] == "mechanics"
    (demo.root / other).unlink()
    editor.changed_on_disk(other)
    editor.command("status")
    assert editor.completions(NEW, at) == before


def test_the_lens_adds_a_tag_or_dismisses_it_for_good(demo, start):
    editor, path = start(demo), "issues/WI-28.md"
    editor.open(path)
    add, dismiss = (c for c in editor.lenses(path) if "Tags" in c["command"])
    assert add["title"].startswith("Add tag alarms")
    assert add["title"] in editor.actions(path, "title")
    editor.click(add)
    assert editor.after(path, editor.wait_for("workspace/applyEdit")) == demo.read(path).replace(
        "[]", "[alarms]"
    )

    def strength():
        return next(
            t["strength"] for t in demo.json("tags", path)[0]["suggestions"] if t["tag"] == "alarms"
        )

    before = strength()
    editor.click(dismiss)
    assert add["title"] not in titles(editor.lenses(path))
    assert strength() == pytest.approx(before / 2, abs=1e-3)
    said, undo = editor.lenses(path, "tags:")[:2]
    assert (said["title"], undo["title"]) == ("✗ The tag alarms was dismissed", "Undo")
    editor.click(undo)
    assert titles(editor.lenses(path, "tags:"))[:2] == [add["title"], "Dismiss"]


def test_twins_hover_and_references(demo, start):
    editor, path = start(demo), "issues/WI-27.md"
    editor.open(path)
    (hint,) = editor.diagnostics(path)
    assert (hint["severity"], hint["message"]) == (4, "doc is usually written docs.")
    assert "[docs, network]" in editor.after(
        path, editor.actions(path, "tags")["Change doc to docs"]
    )
    assert "doc" not in labels(editor.completions(NEW, editor.open(NEW, "---\ntags: [do‸]\n---\n")))
    said = editor.hover(path, "network]")
    assert ("used on 5 items" in said, "gateway" in said) == (True, True)
    assert (
        len(editor.ask("references", path, "network]", context={"includeDeclaration": True})) == 5
    )


@pytest.mark.parametrize("value", [">-\n  doc, power", "doc,\n  power", "[doc, low\n  power]"])
def test_a_wrapped_value_is_never_edited_at_a_guessed_place(demo, start, value):
    text = f"---\ntags: {value}\nimplements: >\n  SRS-1X4, SRS-144\n---\n# The alarm is silent\n"
    editor = start(demo.write({"issues/31.md": text}))
    editor.open("issues/31.md")
    fixes = editor.actions("issues/31.md", "tags") | editor.actions("issues/31.md", "implements")
    fixed = [editor.after("issues/31.md", fixes[title]) for title in fixes if "Change" in title]
    assert fixed == [text.replace("[doc", "[docs")] * value.startswith("[")
    done = demo.run("tags", "issues/31.md", "--write", "--yes", "--top", 1, "--threshold", 0.1)
    assert (done.stdout, "each on one line" in done.stderr) == ("Nothing could be written.\n", True)
    assert demo.read("issues/31.md") == text
