"""How near the units are to artifacts of the other side: functions to tests, tests to functions."""

from collections.abc import Callable, Sequence

import numpy as np

from reqlens.links.units import relations
from reqlens.links.units.batch import Units, whole_names
from reqlens.links.units.relations import Nearness
from reqlens.links.units.signals import history
from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Sparse

Others = Sequence[Artifact]


def _called(units: Units, others: Others) -> Nearness:
    """They name the unit. That says less of one that all code calls."""
    calls = units.shared(relations.calls)
    own = vectors.scale_rows(calls.own, (1 + calls.callers[calls.own.indices]) ** -0.5)
    return Nearness(own, calls.names.narrow(vectors.members([x.identifiers for x in others])))


def _calling(units: Units, others: Others) -> Nearness:
    """The unit names them. That says less of one that all units name."""
    theirs = whole_names(others)
    names = vectors.Vocabulary(theirs)
    used = names.narrow(units.identifiers)
    used = vectors.only(used, used.indices > 0)
    users = np.bincount(used.indices, minlength=len(names)).astype(np.float32)
    return Nearness(vectors.with_values(used, users[used.indices] ** -0.5), names.narrow(theirs))


def _file_name(units: Units, others: Others) -> Nearness:
    files = (units.corpus.catalog.files[other.path].artifacts[0] for other in others)
    return Nearness(units.shared(_file_names), units.weighted([f.title_terms for f in files]))


def _file_names(units: Units) -> Sparse:
    return units.file_names[units.file_of]


def _file(units: Units, others: Others) -> Nearness:
    numbers, count = units.corpus.document_numbers, len(units.files)
    theirs = np.array([numbers.get(other.path, count) for other in others], np.int32)
    return Nearness(vectors.one_hot(units.file_of, count + 1), vectors.one_hot(theirs, count + 1))


def _commit(units: Units, others: Others) -> Nearness | None:
    found = units.shared(history.shares)
    if not found:
        return None
    theirs = history.shares_of(units, others)
    return Nearness(found.units, vectors.with_values(theirs, theirs.data * found.focus[theirs.indices]))


def _any(units: Units, others: Others) -> Nearness:
    return Nearness(*(vectors.one_hot(np.zeros(len(side), np.int32)) for side in (units, others)))


RELATIONS: dict[str, Callable[[Units, Others], Nearness | None]] = {
    "called": _called,
    "calling": _calling,
    "body": lambda units, others: Nearness(units.bodies, units.weighted([x.terms for x in others])),
    "name": lambda units, others: Nearness(units.names, units.weighted([x.title_terms for x in others])),
    "file_name": _file_name,
    "file": _file,
    "commit": _commit,
    "any": _any,
}
