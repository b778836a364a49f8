import pytest
import xlsxwriter

from fuzzing import zipped
from project import FIXTURES

ITEMS = {
    "URN-REQ-1": ("requirement", "Thermostat", "docs/headings.md:3", ["heating", "café"]),
    "URN-REQ-12": ("requirement", "Tap lock", "docs/headings.md:12", []),
    "SR-7": ("requirement", "The urn shall rinse itself | drain. It takes a minute.", "docs/table.md:5", ["cleaning"]),
    "001-timer/US1": ("use-case", "Morning start", "specs/001-timer/spec.md:3", []),
    "001-timer/FR-001": ("requirement", "The urn MUST start heating at the chosen time.", "specs/001-timer/spec.md:8", []),
    "001-timer/T001": ("work-item", "Add the clock in src/urn.py", "specs/001-timer/tasks.md:1", []),
    "002-gauge/FR-001": ("requirement", "The gauge MUST show the litres left.", "specs/002-gauge/spec.md:1", []),
    "eco/3": ("requirement", "Eco mode", ".kiro/specs/eco/requirements.md:1", []),
    "eco/3.1": ("requirement", "WHEN nobody draws water for an hour THE urn SHALL cool down", ".kiro/specs/eco/requirements.md:7", []),
    "eco/3.2": ("requirement", "WHEN the tap opens THE urn SHALL leave eco mode", ".kiro/specs/eco/requirements.md:8", []),
    "eco/task-1": ("work-item", "Add the idle timer", ".kiro/specs/eco/tasks.md:1", []),
    "filter/change-reminder": ("requirement", "Change reminder", "openspec/specs/filter/spec.md:3", []),
    "TASK-4": ("work-item", "Drip tray overflows", "backlog/tasks/task-4 - Drip tray.md:2", ["no", "1.10", "010"]),
    "dsn~boil-guard": ("requirement", "Boil guard", "docs/design.md:2", ["heating"]),
    "DS001": ("requirement", "Handle", "doorstop/DS001.yml:1", []),
    "DS002": ("requirement", "Grip", "doorstop/DS002.md:1", []),
    "DS003": ("requirement", "A chapter heading", "doorstop/DS003.yml:1", []),
    "req~non-slip": ("requirement", "The base shall not slip on a wet counter.", "docs/base.adoc:3", ["base"]),
    "BASE-REQ-2": ("requirement", "Drain", "docs/base.adoc:8", []),
    "BASE-REQ-3": ("requirement", "The drain shall be 4 mm wide.", "docs/base.adoc:20", []),
    "Spout.Steady_Flow": ("requirement", "The spout shall pour without { splashing }.", "docs/spout.trlc:5", []),
    "Spout.Aerator": ("requirement", "An aerator shall soften the jet.", "docs/spout.trlc:10", []),
    "lamp.ready": ("requirement", "The lamp MUST glow when the water is hot.", "docs/lamp.md:3", []),
    "lamp.fault": ("requirement", "The lamp MUST blink on a fault. markdown r[lamp.example]", "docs/lamp.md:6", []),
    "protocol#pairing:1": ("requirement", "It MUST refuse a second remote.", "docs/protocol.md:5", []),
    "protocol#pairing:2": ("requirement", "It MAY beep.", "docs/protocol.md:6", []),
    "RQT-QUIET": ("requirement", "Quiet boil", "docs/items.rst:1", []),
    "NEED_HUSH": ("requirement", "Hush", "exports/needs.json:6", ["noise"]),
    "LID-1": ("requirement", "Steam vent", "docs/lid.sdoc:11", ["lid", "safety"]),
    "REQ_CABLE": ("requirement", "Cable length", "docs/needs.rst:5", ["power", "cable"]),
    "SPEC_RELIEF": ("requirement", "Strain relief", "docs/needs.rst:12", []),
    "REQ_FUSE": ("requirement", "Plug fuse", "docs/myst.md:2", []),
    "features/tap.feature/Open lid": ("test", "Open lid", "features/tap.feature:5", ["tap", "slow"]),
    "UC7": ("use-case", "Descale the urn", "use-cases/UC7.txt:1", []),
    "CSV-1": ("requirement", "Feet", "exports/requirements.csv:2", ["stability", "café"]),
    "CSV-2": ("requirement", "Weight", "exports/requirements.csv:4", []),
    "URN-5": ("work-item", "Lid rattles", "exports/jira.csv:2", ["lid", "noise"]),
    "URN-6": ("work-item", "Tap drips", "exports/jira.csv:3", ["tap"]),
    "#12": ("work-item", "Lamp is dim", "exports/issues.json:1", ["lamp"]),
    "#14": ("work-item", "Lamp flickers", "exports/issues.json:3", ["lamp"]),
    "urn-a3f": ("work-item", "Seal the gauge", ".beads/issues.jsonl:2", ["leak"]),
    "SUP-1": ("requirement", "The tank shall be steel.", "exports/supplier.reqif:10", []),
    "second": ("requirement", "The welds shall be polished.", "exports/supplier.reqif:14", []),
}  # fmt: skip
LINKS = {
    ("URN-REQ-1", "URN-REQ-12"), ("URN-REQ-1", "SR-7"), ("URN-REQ-1", "dsn~boil-guard"),
    ("URN-REQ-1", "CSV-1"), ("URN-REQ-12", "LID-1"), ("SR-7", "TASK-4"), ("DS001", "DS002"),
    ("001-timer/US1", "001-timer/T001"), ("001-timer/T001", "src/urn.py"), ("eco/3", "eco/3.1"),
    ("eco/3", "eco/3.2"), ("eco/3.1", "eco/task-1"), ("eco/3.2", "eco/task-1"), ("#12", "#14"),
    ("REQ_CABLE", "SPEC_RELIEF"), ("REQ_CABLE", "REQ_FUSE"), ("URN-6", "URN-5"), ("SUP-1", "second"),
    ("URN-REQ-12", "features/tap.feature/Open lid"), ("LID-1", "src/urn.py"),
    ("dsn~boil-guard", "src/urn.py::guard"), ("DS001", "src/urn.py::hold_temperature"),
    ("URN-REQ-12", "src/urn.py::hold_temperature"), ("001-timer/FR-001", "src/urn.py::start_at"),
    ("filter/change-reminder", "src/urn.py::start_at"), ("BASE-REQ-2", "BASE-REQ-3"),
    ("Spout.Steady_Flow", "Spout.Aerator"), ("NEED_HUSH", "RQT-QUIET"),
    *((id_, "src/remote.rs::glow") for id_ in ("lamp.ready", "req~non-slip", "Spout.Aerator", "protocol#pairing:1")),
}  # fmt: skip
CSV = (FIXTURES / "formats/exports/requirements.csv").read_text("utf-8")
REQIF = (FIXTURES / "formats/exports/supplier.reqif").read_text("utf-8")


def items(project):
    return {
        a.id: (a.kind, a.title, a.location, [tag.name for tag in a.tags])
        for a in project.snapshot().catalog.names.items
    }


def content(project):
    return [(a.id, a.title, a.text, [t.name for t in a.tags]) for a in project.artifacts().values()]


def test_every_format_is_read_with_no_configuration(formats):
    assert items(formats) == ITEMS
    assert formats.states() == dict.fromkeys(LINKS, "declared")
    assert formats.faults() == [
        ("malformed", "backlog/tasks/task-4 - Drip tray.md:6"),
        ("unmet-need", "docs/design.md:2"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_way_a_file_was_saved_changes_nothing(formats, encoding, line_end):
    clean = formats.artifacts()
    for file in (path for path in formats.root.rglob("*") if path.is_file()):
        file.write_bytes(file.read_text("utf-8").replace("\n", line_end).encode(encoding))
    assert formats.artifacts() == clean
    assert set(formats.states()) == LINKS


def test_init_writes_a_configuration_that_finds_the_same(formats):
    formats.run("init")
    assert items(formats) == ITEMS
    assert set(formats.states()) == LINKS
    assert "exists already" in formats.run("init", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",Title,Description,Tags,", ";Title;Description;Tags;").replace(",Feet,", ";Feet;")
        .replace('.","', '.";"').replace('",U', '";U').replace(",Weight,", ";Weight;").replace(".,,", ".;;"),
        f"Urn requirements, issue C\n\n{CSV}",
        CSV.replace("ID,Title,Description", " id ,TITLE,description"),
        CSV.replace("Feet", "Feet\0"),
        CSV.replace("\nCSV-2", "\n,,,,\n\nCSV-2"),
    ],
    ids=["semicolons", "title rows", "letter case", "padding", "empty rows"],
)  # fmt: skip
def test_a_table_as_people_type_it(project, text):
    clean = content(project.write({"requirements.csv": CSV}))
    assert len(clean) == 2
    assert content(project.write({"requirements.csv": text})) == clean


def test_columns_can_be_named(project):
    project.write({
        "dump.csv": "Nr.,Kurz,Wortlaut\nA7,Deckel,Der Deckel muss schließen.\n",
        "reqlens.toml": '[[artifacts]]\nkind = "requirement"\ninclude = ["dump.csv"]\n',
    })  # fmt: skip
    assert project.faults() == [("unreadable", "dump.csv:1")]
    columns = 'columns = { id = "Nr.", title = "Kurz", text = ["Wortlaut"] }\n'
    project.write({"reqlens.toml": project.read("reqlens.toml") + columns})
    assert content(project) == [("A7", "Deckel", "Der Deckel muss schließen.", [])]


def test_a_workbook_with_a_cover_sheet_and_numbers_for_ids(project):
    with xlsxwriter.Workbook(project.root / "requirements.xlsx") as book:
        book.add_worksheet().write(0, 0, "Cover")
        sheet = book.add_worksheet()
        sheet.write_row(2, 0, ["Object ID", "Object Text"])
        sheet.write_row(3, 0, [17, "The urn shall be round."])
    project.write({"~$requirements.xlsx": b"lock"})
    assert items(project) == {
        "17": ("requirement", "The urn shall be round.", "requirements.xlsx:4", [])
    }
    assert project.faults() == []


def test_a_wide_workbook_and_far_off_formatting_are_within_the_limit(project):
    with xlsxwriter.Workbook(project.root / "requirements.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["ID", "Text", *["Other"] * 28])
        sheet.write_row(30_000, 0, ["R-1", "The urn shall be round."])
        sheet.write_blank(0, 16_000, None, book.add_format({"bold": True}))
    assert ([*items(project)], project.faults()) == (["R-1"], [])


def test_a_scenario_is_placed_at_its_name_however_that_is_spaced(project):
    project.write({"a.feature": "Feature: A\n  Scenario:Tight\n  Scenario:   Wide\n  Scenario:\n"})
    spans = [(a.span.start, a.span.end) for a in project.artifacts().values()]
    assert spans == [(11, 16), (14, 18), (2, 10)]


def test_zipped_reqif(project):
    project.write({"supplier.reqifz": zipped({"a.reqif": REQIF, "picture.png": "x"})})
    assert project.states() == {("SUP-1", "second"): "declared"}


def test_rich_text_saved_as_txt(project):
    project.write(
        {"uc/UC1.txt": r"{\rtf1\ansi \b Use case name: Caf\'e9\b0\par The owner pours a cup.}"}
    )
    assert content(project) == [("UC1", "Café", "The owner pours a cup.", [])]


@pytest.mark.parametrize(
    ("path", "data", "line", "cause"),
    [
        ("a.reqif", '<!DOCTYPE a [<!ENTITY b SYSTEM "secret.txt">]><a>&b;</a>', 1, "entities"),
        ("a.reqif", "<a>\n<b></a>", 2, "not valid XML"),
        ("a.reqifz", b"PK but no zip", 1, "zip"),
        ("reqs.xlsx", zipped({"a.xml": '<c r="XFD1048576">'}), 1, "cells"),
        ("reqs.xlsx", zipped({"a.xml": "<x:c t='s' r='XFD9999'>"}), 1, "cells"),
        ("reqs.csv", 'ID,Text\nR-1,"Open\nR-2,Two\nR-3,Three\n', 2, "never closed"),
        ("a.sdoc", "[REQUIREMENT]\nUID: A-1\nSTATEMENT: >>>\nOpen", 3, "never closed"),
        ("a.feature", "Feature: A\n  Scenario: B\n    Given c\n  Nonsense\n", 4, "Gherkin"),
        ("issues/export.json", '[{"number": 1,\n "title": }]', 2, "not valid JSON"),
        ("issues/1.md", "---\ntags: " + "[" * 100 + "]" * 100 + "\n---\n", 2, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_broken_file_is_reported_and_spares_the_others(kettle, path, data, line, cause):
    kettle.write({path: data})
    (fault,) = kettle.json("check", status=1)["faults"]
    assert (fault["path"], fault["line"]) == (path, line)
    assert cause in fault["message"]
    assert "REQ-1" in kettle.artifacts()


def test_a_row_without_an_id_is_not_dropped_in_silence(project):
    project.write({"reqs.csv": "ID,Text\nR-1,One\n,The urn shall have an id.\n"})
    assert project.faults() == [("malformed", "reqs.csv:3")]


def test_strictdoc_markdown(project):
    project.write(
        {"spec/lid.md": "# Lid\n\n## Vent\n\n**UID**: LID-2\n\n**Statement**: It vents.\n"}
    )
    assert items(project) == {"LID-2": ("requirement", "Vent", "spec/lid.md:5", [])}


def test_strictdoc_tags_in_a_block_stand_on_their_own_lines(project):
    text = "[DOCUMENT]\nTITLE: A\n\n[REQUIREMENT]\nUID: A-1\nTAGS: >>>\nlid, steam\nbase\n<<<\n"
    tags = project.write({"a.sdoc": text}).artifacts()["A-1"].tags
    assert [(tag.name, tag.span.line, tag.span.start) for tag in tags] == [
        ("lid", 6, 0), ("steam", 6, 5), ("base", 7, 0),
    ]  # fmt: skip


def test_a_label_may_stand_between_a_plain_id_and_its_text(project):
    lines = (f"SR{n} {'<OPTIONAL> ' * (n == 2)}The core shall do thing {n}." for n in range(1, 5))
    found = project.write({"requirements.md": "\n\n".join(lines)})
    assert found.artifacts()["SR2"].text == "<OPTIONAL> The core shall do thing 2."
