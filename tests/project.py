"""A workspace on disk, used as a person would use it."""

import json
import subprocess
from pathlib import Path

from reqlens.service.workspace import Workspace
from reqlens.trace.coverage import coverage
from reqlens.trace.faults import faults

FIXTURES = Path(__file__).parents[1] / "fixtures"

SPEC, CODE = "docs/srs.md", "src/kettle.py"
CUT_OFF, REMIND = f"{CODE}::cut_off", f"{CODE}::remind"
KETTLE = {
    SPEC: """# Kettle

## REQ-1: Dry-boil cut-off
The kettle shall switch the element off when the water level is too low.

## REQ-2: Limescale reminder
The kettle shall light the limescale lamp after ninety boils.

## REQ-3: Low water lamp
The lamp shall blink while the water level is too low.
""",
    CODE: '''def cut_off(element, water_level):
    """Protects the element from a dry boil."""
    if water_level < 0.2:
        element.switch_off("water is too low")


def remind(lamp, boils):
    if boils >= 90:
        lamp.light("limescale reminder")
''',
}


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(exist_ok=True)

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write({path: self.read(path).replace(old, new)})

    def run(self, *arguments, status=0, typed="", **options):
        done = subprocess.run(
            ["reqlens", *map(str, arguments)], input=typed, capture_output=True, encoding="utf-8",
            timeout=120, **{"cwd": self.root, **options},
        )  # fmt: skip
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        self.git("init", "-qb", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "A step")
        return self

    def snapshot(self):
        return Workspace(self.root).snapshot

    def artifacts(self):
        return {artifact.id: artifact for artifact in self.snapshot().catalog}

    def states(self):
        """The declared and decided links."""
        return {
            (link.source.id, link.target.id): "stale" if link.stale else link.state
            for link in self.snapshot().matrix
        }

    def coverage(self):
        """Whether each requirement is implemented, and whether it is tested."""
        return {r.requirement.id: (r.implemented, r.tested) for r in coverage(self.snapshot())}

    def faults(self):
        return [(f.rule, f"{f.path}:{f.span.line + 1}") for f in faults(self.snapshot())]

    def decision_files(self):
        return sorted(self.root.glob(".reqlens/decisions/*.json"))
