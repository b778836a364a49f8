"""Public projects whose code has markers, as workspaces with those markers hidden.

CLONES has a clone of each in `OWNER+NAME/repo`.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import msgspec

import workspaces
from reqlens.model import Citation, Shape, SourceFile, Syntax
from reqlens.service.workspace import Workspace
from reqlens.sources.code.syntaxes import without_markers
from reqlens.trace.snapshot import Snapshot

REPORTED = (
    "eclipse-ankaios/ankaios", "exasol/project-keeper", "exasol/sql-statement-builder",
    "exasol/extension-manager", "Unsupervisedcom/deepwork", "Azure/azure-c-shared-utility",
    "beyondessential/seedling", "bearcove/roam", "eikopf/gnomon", "JamesGuthrie/unpm",
)  # fmt: skip
FURTHER = (
    "exasol/test-db-builder-java", "bearcove/tracey", "bearcove/dodeca", "lovesegfault/rio-build",
    "aonyx-ai/whisker", "Azure/azure-umqtt-c", "aws/s2n-quic", "bmw-software-engineering/trlc",
    "strictdoc-project/strictdoc",
)  # fmt: skip
_QUOTING_OWNERS = ("Azure",)
"""Their comments repeat the requirement after its id, so the whole comment has to go."""
_COMMENT_SIGNS = re.compile(r"\s*(?://|#|\*(?!/))")
_QUOTED_LINE = re.compile(r"\s*//[=#]")

type Pair = tuple[str, str]


@dataclass(frozen=True)
class Project:
    repository: str
    snapshot: Snapshot
    truth: set[Pair]
    """The ids of the requirement and the code that each hidden marker linked."""

    @property
    def owner(self) -> str:
        return self.repository.partition("/")[0]


def load(repository: str, clones: Path, folder: Path) -> Project:
    """Lays it out below `folder`, unless it is there already."""
    root = folder / repository.replace("/", "+")
    answers = root.with_name(f"{root.name}.json")
    if not answers.exists():
        workspaces.clone(clones / root.name / "repo", root)
        truth = _hide(Workspace(root).snapshot, repository.startswith(_QUOTING_OWNERS))
        answers.write_bytes(msgspec.json.encode(truth))
    workspace = Workspace(root)
    workspace.save_cache()
    return Project(
        repository, workspace.snapshot, msgspec.json.decode(answers.read_bytes(), type=set[Pair])
    )


def _hide(snapshot: Snapshot, is_quoting: bool) -> list[Pair]:
    declared, root = snapshot.contents.declared, snapshot.contents.root
    quoted = defaultdict[str, str](str)
    for path, found in declared.by_path.items():
        if found.file.artifacts and found.file.artifacts[0].shape is Shape.FILE:
            named = [each.citation for each in (*found.declarations, *found.mentions)]
            markers = named + [each for each in found.file.citations if each.required]
            if markers:
                text = _without(markers, found.file, whole_comments=is_quoting)
                (root / path).write_text(text, encoding="utf-8")
            quoted |= {c.name: c.within for c in markers if c.syntax is Syntax.QUOTE}
    if quoted:  # a specification is read only while something quotes it
        citations = (f"//= {document}#{section}\n\n" for document, section in quoted.items())
        (root / "quoted.rs").write_text("".join(citations), encoding="utf-8")
    return sorted((x.source.id, x.target.id) for x in snapshot.matrix if x.target.unit_kind)


def _without(markers: list[Citation], file: SourceFile, *, whole_comments: bool) -> str:
    lines: list[str | None] = [*file.artifacts[0].text.split("\n")]
    for marker in markers:
        at = marker.span.line
        around = (c for c in file.comments if c[:2] <= (at, marker.span.start) < c[2:])
        if (line := lines[at]) is None:
            continue
        if whole_comments and (comment := next(around, None)):
            first, start, last, end = comment
            rest = (lines[first] or "")[:start] + (lines[last] or "")[end:]
            lines[first : last + 1] = [rest if rest.strip() else None] + [None] * (last - first)
        elif _COMMENT_SIGNS.match(line) and "*/" not in line:
            lines[at] = None
        else:
            lines[at] = without_markers(line).replace(marker.name, "")
    return "\n".join(x for x in lines if x is not None and not _QUOTED_LINE.match(x))
