"""What the name of a link field, a relation type or a role says about the link."""

import re
from functools import lru_cache

from reqlens.model import Role

type Relation = tuple[Role, bool]
"""A role, and whether it is the cited artifact that plays it."""

_KEYS: dict[Relation, str] = {
    (Role.REFINES, False): """
        parent parents parentid parenttaskid covers refines derivedfrom derivesfrom derives
        satisfies fulfils fulfills tracesto traceto trace traces tracedto upstream links
    """,
    (
        Role.IMPLEMENTS,
        False,
    ): "implements requirement requirements realizes realises usecase usecases",
    (Role.VERIFIES, False): "verifies validates tests partiallyverifies fullyverifies",
    (Role.REFINES, True): "children child satisfiedby implementedby refinedby",
    (Role.VERIFIES, True): "verifiedby testedby",
    (Role.SUPERSEDES, False): "supersedes supercedes replaces obsoletes",
    (Role.SUPERSEDES, True): "supersededby supercededby replacedby obsoletedby",
    (Role.RELATES, False): """
        depends dependson dependencies related relatesto blocks blockedby seealso conflicts
        conflictswith
    """,
}
_BY_KEY = {key: relation for relation, keys in _KEYS.items() for key in keys.split()}
_BY_STEM = (
    (re.compile(r"test|verif|validat"), Role.VERIFIES),
    (re.compile(r"impl|reali[sz]|source|code|defin"), Role.IMPLEMENTS),
    (
        re.compile(r"refin|deriv|satisf|fulfil|compl[iy]|decompos|mitigat|parent|child"),
        Role.REFINES,
    ),
    (re.compile(r"super[sc]ed|replac|obsolet"), Role.SUPERSEDES),
)
_PASSIVE = re.compile(r"by$|child|decomposes|into$")
_PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(1024)
def plain_key(label: str) -> str:
    """`Derived from`, `derived_from` and `derivedFrom` are one key."""
    return _PUNCTUATION.sub("", label).lower()


def of_field(key: str) -> Relation | None:
    """None unless the field is known to hold links."""
    return _BY_KEY.get(key)


def role_named(name: str) -> Relation:
    """For a name that the project has given to a type of link. An unknown one covers nothing."""
    key = plain_key(name)
    role = next((role for stem, role in _BY_STEM if stem.search(key)), Role.RELATES)
    return of_field(key) or (role, role is not Role.RELATES and bool(_PASSIVE.search(key)))
