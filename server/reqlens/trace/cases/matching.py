"""Finds the test that each case of a test run is about.

Without its parameters, a case's name must end in a test's whole name, and all that stands before
that must name the test's file. Where that leaves no test or several, the case matches none.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact
from reqlens.sources.junit import Case
from reqlens.trace.cases.files import Fit
from reqlens.trace.cases.names import Words, rust_module
from reqlens.trace.cases.tests import Tests


@dataclass(frozen=True, slots=True)
class Match:
    case: Case
    test: Artifact | None
    why: str = ""
    """Why there is no test."""


def match(cases: Sequence[Case], catalog: Catalog) -> list[Match]:
    tests = Tests(catalog)
    fits = [tests.fitting(case) for case in cases]
    foreign = _foreign_roots(fit for some in fits for fit in some)
    outcomes = defaultdict(set)
    for case, some in zip(cases, fits, strict=True):
        if len(some) > 1:
            outcomes[case.classname, case.name].add(case.outcome)
    found = []
    for case, some in zip(cases, fits, strict=True):
        if foreign:
            some = [fit for fit in some if (_project_of(fit.test), fit.root) not in foreign]
        if len(some) > 1 and len(outcomes[case.classname, case.name]) == 1:
            # A title that is spelled out was run under this name, whatever a pattern also made.
            some = [fit for fit in some if not fit.is_by_pattern] or some
        if len(some) == 1:
            found.append(Match(case, some[0].test))
        else:
            found.append(Match(case, None, _either(some) if some else tests.why_none(case)))
    return found


def _either(fits: Sequence[Fit]) -> str:
    others = " or another" if len(fits) > 2 else ""
    return f"it could be {fits[0].test.id} or {fits[1].test.id}{others}"


def _foreign_roots(fits: Iterable[Fit]) -> set[tuple[str, Words]]:
    """A project has one root. Of two, the inner one is a package or a copy that is not read here.

    Of two crates that claim one folder, it belongs to the one that has more of its tests.
    """
    tests: dict[str, dict[Words, set[str]]] = defaultdict(lambda: defaultdict(set))
    for fit in fits:
        if fit.root:
            tests[_project_of(fit.test)][fit.root].add(fit.test.id)
    return {
        (project, root)
        for project, roots in tests.items()
        for root in roots
        for rival in roots
        if rival[: len(root)] != root
        and (
            root[: len(rival)] == rival
            or (root[0] != "/" != rival[0] and len(roots[rival]) >= len(roots[root]))
        )
    }


def _project_of(test: Artifact) -> str:
    suffix = test.path.rpartition(".")[2]
    return f"{rust_module(test.path).folder}/" if suffix == "rs" else suffix
