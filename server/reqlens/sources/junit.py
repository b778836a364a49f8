"""Reads JUnit XML, in which test runners say what passed. Each has a dialect of its own."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from xml.etree.ElementTree import Element

from reqlens.model import Record
from reqlens.sources.formats import xml_trees
from reqlens.sources.reading import Unreadable

_SUITES = ("testsuites", "testsuite")
_FAULTS = ("failure", "error", "rerunFailure", "rerunError")
"""Not `flakyFailure` or `flakyError`: that test passed in the end, and its runner accepts it."""
_FAILED = frozenset({"fail", "failed", "failure", "error"})
_NOT_RUN = frozenset({"notrun", "disabled", "skip", "skipped", "suppressed", "ignored", "pending"})
_SAYS_NOTHING = ("", "Failed", "Skipped", "collection failure", "collection skipped")
_COLOUR = re.compile(r"(?:#x1B)?\[[\d;]+m")
_CONTROL = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]")
_PREAMBLE = re.compile(r"=== (?:RUN|PAUSE|CONT|NAME) |\S+:\d+$|● Test suite failed to run")
_LAST_ZONE = timezone(timedelta(hours=-12))
_LONGEST_MESSAGE = 200


class NotJUnit(Unreadable):
    """It is well-formed XML of another kind, such as a coverage report."""


class Outcome(StrEnum):
    FAILED = "failed"
    PASSED = "passed"
    NOT_RUN = "not run"


class Case(Record, kw_only=True):
    name: str
    """Empty if it stands for a whole suite."""
    classname: str = ""
    """By the runner, a class, module, package or file, or the name again."""
    file: str = ""
    suite: str = ""
    outcome: Outcome
    message: str = ""

    @property
    def label(self) -> str:
        owner = self.classname or self.suite
        return self.name if owner in self.name else f"{owner} {self.name}".strip()


class Run(Record):
    cases: tuple[Case, ...]
    started: float | None
    """Unix time. A timestamp without a zone is taken as the latest moment that it can mean."""


def read(data: bytes) -> Run:
    root = _parse(data)
    if root.tag not in _SUITES:
        raise NotJUnit(f"it is not JUnit XML: its root element is <{root.tag}>")
    times = (_moment(suite.get("timestamp", "")) for tag in _SUITES for suite in root.iter(tag))
    try:
        cases = tuple(_cases(root, ""))
    except RecursionError as error:
        raise Unreadable("its suites are nested too deeply") from error
    return Run(cases, min((time for time in times if time is not None), default=None))


def _parse(data: bytes) -> Element:
    if not data.strip():
        raise Unreadable("it is empty")
    is_wide = b"\0" in data[:4]
    try:
        # Some runners copy a test's output as it is, with characters that XML forbids.
        root = xml_trees.parse(data if is_wide else _CONTROL.sub(b"", data))
    except (LookupError, ValueError) as error:
        raise Unreadable(f"its encoding cannot be read ({error})") from error
    except Unreadable as error:
        if not data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<") and not is_wide:
            raise Unreadable("it is not XML") from error
        if re.search("no element found|unclosed|partial character", str(error)):
            raise Unreadable("it is truncated", error.line) from error
        raise
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def _moment(timestamp: str) -> float | None:
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    # Runners give the start of 1970, or of year 1, to a suite that did not run.
    is_real = moment.year > 1970
    return moment.replace(tzinfo=moment.tzinfo or _LAST_ZONE).timestamp() if is_real else None


def _cases(suite: Element, file: str) -> Iterator[Case]:
    name, file = suite.get("name", ""), suite.get("file") or suite.get("filepath") or file
    has_failed = False
    for child in suite:
        if child.tag in _SUITES or child.tag == "testcase":
            for case in _cases(child, file) if child.tag in _SUITES else [_case(child, name, file)]:
                has_failed |= case.outcome is Outcome.FAILED
                yield case
    fault = _fault(suite)
    is_counted = any(suite.get(count, "").strip("0") for count in ("failures", "errors"))
    if fault is not None or (is_counted and not has_failed):
        message = "it counts a failure, and names no test" if fault is None else _message(fault)
        yield Case(name="", classname=name, file=file, outcome=Outcome.FAILED, message=message)


def _case(element: Element, suite: str, file: str) -> Case:
    states = {element.get("status", "").lower(), element.get("result", "").lower()}
    cause, outcome = _fault(element), Outcome.PASSED
    if cause is not None or states & _FAILED:
        outcome = Outcome.FAILED
    elif (cause := element.find("skipped")) is not None or states & _NOT_RUN:
        outcome = Outcome.NOT_RUN
    return Case(
        name=element.get("name", "").strip(),
        classname=element.get("classname", "").strip(),
        file=element.get("file") or file,
        suite=suite,
        outcome=outcome,
        message="" if cause is None else _message(cause),
    )


def _fault(element: Element) -> Element | None:
    return next((child for child in element if child.tag in _FAULTS), None)


def _message(cause: Element) -> str:
    stated = cause.get("message", "").strip()
    text = _COLOUR.sub("", (cause.text or stated) if stated in _SAYS_NOTHING else stated)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    # pytest marks the error itself, below the traceback.
    marked = [line[1:].strip() for line in lines if line.startswith("E   ")]
    first = next((line for line in marked[-1:] or lines if not _PREAMBLE.match(line)), stated)
    return first if len(first) <= _LONGEST_MESSAGE else first[: _LONGEST_MESSAGE - 1] + "…"
