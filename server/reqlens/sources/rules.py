"""The one table that decides whether something is an item, and of which kind.

The first rule that has a verdict wins. The manual prints this table, and a test holds it to that.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Literal

from reqlens.config import Group
from reqlens.model import Kind
from reqlens.sources import ids, places
from reqlens.sources.relations import plain_key

NORMATIVE = re.compile(
    r"\b(?:shall|must|muss|müssen|doit|deve|debe|долж(?:ен|н[аоы]))\b|应|必须", re.I
)
"""The wording of a requirement."""

_TEST_TYPE = re.compile(
    r"(?:\w+[ _-])?(?:[uis]?test|tc)(?:[ _-]?(?:case|spec\w*|procedure))?", re.I
)
_KIND_BY_TYPE = {
    "requirement": Kind.REQUIREMENT,
    "usecase": Kind.USE_CASE,
    **dict.fromkeys(("workitem", "bug", "defect", "task", "subtask"), Kind.WORK_ITEM),
}
_USE_CASE_LABEL = re.compile(
    r"^\W*(?:use[ -]?case|(?:primary |participating )?actors?\b|attor[ei]\b|akteure?\b|acteurs?\b)",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = re.compile(r"^[^#\n]*?(?:[^\W\d]{1,30},? ){4}", re.MULTILINE)
_NUMBER_AT_THE_END = re.compile(r"(.*-)(\d{1,9})")


class Form(Enum):
    DECLARED = auto()
    """Its format, or the configured pattern, says that this is an item."""
    ROW = auto()
    """Its id stands in a Markdown table's column of ids."""
    SECTION = auto()
    """Its id opens a heading, a bullet or a paragraph."""
    PAGE = auto()
    """A whole Markdown file."""
    TEXT = auto()
    """A whole text file."""


@dataclass(kw_only=True)
class Candidate:
    path: str
    name: str
    group: Group | None
    form: Form = Form.DECLARED
    by_format: Kind | None = None
    type: str = ""
    keys: Collection[str] = ()
    """Those of a page's front matter."""
    is_tracked: bool = False
    """It has the fields of an issue tracker."""
    text: str = ""
    family: Collection[str] = ()
    """The ids in its document that share its prefix."""

    @property
    def is_whole_file(self) -> bool:
        return self.form in (Form.PAGE, Form.TEXT)

    @property
    def has_id(self) -> bool:
        return not self.is_whole_file or ids.is_numbered(self.name)

    @cached_property
    def first_verdict(self) -> tuple[Verdict, str]:
        return next((verdict, rule.name) for rule in RULES if (verdict := rule.verdict(self)))


type Verdict = Kind | Literal["no item"] | None
NO_ITEM: Verdict = "no item"


@dataclass(frozen=True)
class Rule:
    name: str
    condition: str
    verdict: Callable[[Candidate], Verdict]


def _front_page(it: Candidate) -> Verdict:
    if not it.is_whole_file or "id" in it.keys:
        return None
    if it.group and (it.group.unit == "file" or {it.path, f"/{it.path}"} & {*it.group.include}):
        return None
    is_guide = not (it.group or it.keys or it.has_id) and places.sounds_like_guide(it.path)
    is_guide = is_guide and not re.search(r"\d", it.name) and "shall" not in it.text
    return NO_ITEM if is_guide or places.is_front_page(it.path) else None


def _unlikely_id(it: Candidate) -> Verdict:
    if it.form not in (Form.SECTION, Form.ROW) or ids.kind_of(it.name):
        return None
    if ids.is_standard(it.name) and not _is_in_a_series(it):
        return NO_ITEM
    is_expected = bool(it.group) or places.sounds_like_specification(it.path)
    signs = is_expected + (len(it.family) > 1) + bool(re.search("[-_.]", it.name))
    return None if it.form is Form.ROW or signs >= (2 if it.name[:2].isupper() else 3) else NO_ITEM


def _is_in_a_series(it: Candidate) -> bool:
    found = _NUMBER_AT_THE_END.fullmatch(it.name)
    return bool(found and any(f"{found[1]}{int(found[2]) + n}" in it.family for n in (-1, 1)))


def _type(it: Candidate) -> Verdict:
    key = plain_key(it.type)
    if it.is_whole_file:  # a web page or a task has a `type` of another sort
        return _KIND_BY_TYPE[key] if key in ("requirement", "usecase", "workitem") else None
    return Kind.TEST if _TEST_TYPE.fullmatch(it.type) else _KIND_BY_TYPE.get(key)


def _work_folder(it: Candidate) -> Verdict:
    if it.form is not Form.PAGE or places.kind_of_folder(it.path) is not Kind.WORK_ITEM:
        return None
    return Kind.WORK_ITEM if it.keys or re.search(r"\d", places.stem(it.path)) else NO_ITEM


def _no_prose(it: Candidate) -> Verdict:
    is_prose = it.form is not Form.TEXT or _SENTENCE.search(it.text) or _use_case_labels(it)
    return None if is_prose else NO_ITEM


def _prefix(it: Candidate) -> Verdict:
    # In `REQ_SELF_TEST`, which has no number, only the first word is a prefix.
    name = it.name if ids.is_id(it.name) else re.split("[-_ ]", it.name)[0]
    names = (name,) if it.is_whole_file else (name, it.type)
    return next(filter(None, map(ids.kind_of, names)), None) if it.has_id else None


def _use_case_labels(it: Candidate) -> Verdict:
    if it.form is not Form.TEXT:
        return None
    wanted = 1 if it.has_id or places.kind_of_folder(it.path) else 2
    return Kind.USE_CASE if len(_USE_CASE_LABEL.findall(it.text)) >= wanted else None


def _tracker_fields(it: Candidate) -> Verdict:
    is_specified = it.has_id and "id" in it.keys and places.sounds_like_specification(it.path)
    is_tagged = "tags" in it.keys and (it.has_id or not places.is_web_page(it.path))
    return Kind.WORK_ITEM if it.is_tracked or (is_tagged and not is_specified) else None


def _has_an_id(it: Candidate) -> Verdict:
    if not it.is_whole_file:
        return Kind.REQUIREMENT
    is_stated = it.has_id and (it.form is Form.TEXT or "id" in it.keys)
    is_expected = it.form is Form.PAGE and places.sounds_like_specification(it.path)
    return Kind.REQUIREMENT if is_stated and (it.name.isupper() or is_expected) else None


RULES = (
    Rule("front-page", "it is a readme, glossary, guide or the like, with no id", _front_page),
    Rule("unlikely-id", "its id names a standard, or too little says that it is one", _unlikely_id),
    Rule(
        "configuration",
        "reqlens.toml gives its kind",
        lambda it: it.group.kind if it.group else None,
    ),
    Rule("format", "its format gives its kind", lambda it: it.by_format),
    Rule("type", "its type names a kind", _type),
    Rule("work-folder", "it is a Markdown file in a folder of work items", _work_folder),
    Rule("no-prose", "it is a text file that opens with no sentence", _no_prose),
    Rule("prefix", "the prefix of its id or type names a kind", _prefix),
    Rule("use-case-labels", "it is a text file with the labels of a use case", _use_case_labels),
    Rule("folder", "its folder names a kind", lambda it: places.kind_of_folder(it.path)),
    Rule("tracker-fields", "it has the fields of an issue tracker", _tracker_fields),
    Rule(
        "file-name",
        "it is one of many in a file whose name is that of a kind",
        lambda it: None if it.is_whole_file else places.kind_of_list(it.path),
    ),
    Rule("has-an-id", "it has an id", _has_an_id),
    Rule("just-a-page", "it is a whole file that nothing marks as an item", lambda _: NO_ITEM),
)
CONDITIONS = {rule.name: rule.condition for rule in RULES} | {
    "clause": "it is a numbered part of an item, and something cites one of those parts",
    "stub-name": "it is a source file without tests, named or filed as a stub, mock or fake",
    "test-place": "it is a source file that is named or filed as only tests are",
    "test-content": "it is a source file with a test framework's annotations, macros or imports",
    "source-file": "it is any other source file",
}
"""The last five are applied by `clauses` and `code.kinds`."""


def decide(candidate: Candidate) -> tuple[Kind | None, str]:
    """Its kind, or None if it is no item, and the name of the rule that says so."""
    verdict, name = candidate.first_verdict
    return (verdict if isinstance(verdict, Kind) else None), name


def explained(name: str) -> str:
    return f"{CONDITIONS[name]} (rule `{name}`)"
