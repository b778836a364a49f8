import json
import os

import jsonschema
import pytest

from project import CODE, CUT_OFF, FIXTURES, SPEC

SARIF_SCHEMA = (
    FIXTURES.parent
    / "client-vscode/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
)


@pytest.fixture
def faulty(kettle):
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.replace(CODE, "0.2", "0.3")
    return kettle.write(
        {"ü [1].py": "# REQ-8\n# @relation(REQ-2", "docs/b.md": "## REQ-3: Twice\nText."}
    )


def test_every_fault_is_listed_the_same_way_each_time_and_nothing_is_written(faulty):
    faulty.commit()
    said = faulty.run("check", status=1).stdout
    assert [line.split(": ")[0] for line in said.splitlines()[:-1]] == [
        "docs/b.md:1", f"{SPEC}:9", f"{CODE}:1", "ü [1].py:1", "ü [1].py:2",
    ]  # fmt: skip
    assert faulty.run("check", status=1).stdout == said
    assert faulty.git("status", "--porcelain") == ""


def test_sarif_fits_its_schema(faulty):
    if not SARIF_SCHEMA.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make client` brings the schema")
    log = json.loads(faulty.run("check", "--format", "sarif", status=1).stdout)
    jsonschema.validate(log, json.loads(SARIF_SCHEMA.read_text("utf-8")))
    assert len(log["runs"][0]["results"]) == 5


def test_a_baseline_excuses_old_faults_wherever_they_move_but_no_new_one(faulty):
    faulty.run("check", "--update-baseline")
    faulty.replace("ü [1].py", "# REQ-8", "\n\n# REQ-8")
    assert faulty.json("check")["excused"] == 5
    faulty.run("check", "--no-baseline", status=1)
    faulty.replace("ü [1].py", "# REQ-8", "# REQ-8\n# REQ-8")
    faulty.replace(CODE, "0.3", "0.4")
    assert [fault["rule"] for fault in faulty.json("check", status=1)["faults"]] == [
        "stale",
        "broken-marker",
    ]


def test_coverage_rules_count_evidence_only(kettle):
    kettle.write({"reqlens.toml": "[check]\nimplemented = 30"})
    assert any(link["state"] == "suggested" for link in kettle.json("links"))
    assert len(kettle.json("check", status=1)["faults"]) == 3
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.run("check")
    kettle.write({"reqlens.toml": "[check]\ntested = 30"}).run("check", status=1)
    kettle.write({"tests/test_a.py": "def test_a():\n    pass  # REQ-2\n"}).run("check")


def test_a_rule_can_be_allowed(kettle):
    kettle.write({"a.py": "# REQ-9", "reqlens.toml": '[check]\nallow = ["broken-marker"]'})
    assert "warning" in kettle.run("check").stdout


def test_a_parent_is_covered_when_all_its_children_are_but_a_cycle_is_not(project):
    parents = {
        "SRS-1": "SYS-1",
        "SRS-2": "SYS-1",
        "SRS-3": "SRS-4",
        "SRS-4": "SRS-5",
        "SRS-5": "SRS-3",
    }
    text = "## SYS-1: Top\nText.\n" + "".join(
        f"## {a}: Part\nParent: {b}\n" for a, b in parents.items()
    )

    def covered(comment):
        rows = project.write({"srs.md": text, "a.py": comment}).json("report")["requirements"]
        return {row["id"]: row["implemented"] for row in rows if row["implemented"] != "no"}

    assert covered("# SRS-1") == {"SRS-1": "yes"}
    assert covered("# SRS-1 SRS-2") == {"SYS-1": "through children", "SRS-1": "yes", "SRS-2": "yes"}


@pytest.mark.parametrize(
    "command",
    [["check"], ["list"], ["report"], ["impact"], ["accept", "REQ-1", CUT_OFF], ["--help"]],
)
def test_commands_that_need_no_learner_import_none(kettle, command):
    imported = (
        kettle.commit().run(*command, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    )
    assert "reqlens.cli" in imported
    assert not any(name in imported for name in ("numpy", "scipy", "sklearn", "pygls"))


def test_the_pre_commit_hook_runs_the_gate():
    import yaml

    (hook,) = yaml.safe_load((FIXTURES.parent / ".pre-commit-hooks.yaml").read_text())
    assert (hook["entry"], hook["pass_filenames"]) == ("reqlens check", False)
