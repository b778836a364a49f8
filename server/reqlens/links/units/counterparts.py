"""How near the units are to artifacts of the other side: functions to tests, tests to functions."""

from collections.abc import Callable

import numpy as np

from reqlens.links.pairs import Counterparts
from reqlens.links.units import relations
from reqlens.links.units.batch import Units, whole_names
from reqlens.links.units.relations import Nearness
from reqlens.links.units.signals import history
from reqlens.numeric import vectors


def _called(units: Units, others: Counterparts) -> Nearness:
    """They name the unit. That says less of one that all code calls."""
    calls = units.shared(relations.calls)
    own = vectors.scale_rows(calls.own, (1 + calls.callers[calls.own.indices]) ** -0.5)
    return Nearness(
        own, calls.names.narrow(vectors.members([x.identifiers for x in others.artifacts]))
    )


def _calling(units: Units, others: Counterparts) -> Nearness:
    """The unit names them. That says less of one that all units name."""
    theirs = whole_names(others.artifacts)
    names = vectors.Vocabulary(theirs)
    used = names.narrow(units.identifiers)
    used = vectors.only(used, used.indices > 0)
    users = np.bincount(used.indices, minlength=len(names)).astype(np.float32)
    return Nearness(vectors.with_values(used, users[used.indices] ** -0.5), names.narrow(theirs))


def _file(units: Units, others: Counterparts) -> Nearness:
    numbers, count = units.corpus.document_numbers, len(units.files)
    theirs = np.array([numbers.get(other.path, count) for other in others.artifacts], np.int32)
    return Nearness(vectors.one_hot(units.file_of, count + 1), vectors.one_hot(theirs, count + 1))


def _commit(units: Units, others: Counterparts) -> Nearness | None:
    found = units.shared(history.shares)
    if not found:
        return None
    theirs = history.shares_of(found.authorship, others.artifacts, others.catalog)
    return Nearness(
        found.units, vectors.with_values(theirs, theirs.data * found.focus[theirs.indices])
    )


def _any(units: Units, others: Counterparts) -> Nearness:
    return Nearness(*(vectors.one_hot(np.zeros(len(side), np.int32)) for side in (units, others)))


RELATIONS: dict[str, Callable[[Units, Counterparts], Nearness | None]] = {
    "called": _called,
    "calling": _calling,
    "body": lambda units, others: Nearness(
        units.bodies, units.weighted([x.terms for x in others.artifacts])
    ),
    "name": lambda units, others: Nearness(
        units.names, units.weighted([x.title_terms for x in others.artifacts])
    ),
    "file": _file,
    "commit": _commit,
    "any": _any,
}
