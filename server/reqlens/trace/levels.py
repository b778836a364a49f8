"""The levels of requirements, such as system and software, and the components within each.

The configuration has the first word, then the declared links, then types and customary prefixes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from reqlens.config import Config, LevelSettings
from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Role
from reqlens.trace.declared import Declared
from reqlens.trace.level_names import Sort, sort_of

_SHARE_THAT_MAKES_A_LEVEL = 0.1
"""Of a prefix's items. Siblings also have the odd parent in each other."""
_PREFIXES_IN_A_NAME = 3


@dataclass(frozen=True)
class Level:
    name: str
    items: list[Artifact]
    below: frozenset[str]
    """The names of all levels that refine it, directly or not."""
    needs: tuple[str, ...] | None
    """What the configuration demands of each item, if it says."""


class Levels:
    def __init__(self, config: Config, catalog: Catalog, declared: Declared) -> None:
        items = [item for item in traced_items(catalog) if not declared.why_inactive(item)]
        self._catalog = catalog
        self._sorts = {item.id: _configured_sort(item, config, catalog) for item in items}
        refinements = [pair for pair in _refinements(declared) if self._sorts.keys() >= set(pair)]
        names = _level_names(self._sorts, refinements, {level.name for level in config.levels})
        self._names = {id_: names[sort] for id_, sort in self._sorts.items()}
        members: dict[str, list[Artifact]] = {}
        for item in items:
            members.setdefault(self._names[item.id], []).append(item)
        below: dict[str, set[str]] = {name: set() for name in members}
        linked = Counter((self._names[upper], self._names[lower]) for upper, lower in refinements)
        ranks = {name: sort.rank for sort, name in names.items() if name == sort.level}
        for upper, lower in (*_configured_edges(config), *_net(linked), *_customary_edges(ranks)):
            _put_below(below, upper, lower)
        needs = {level.name: level.needs for level in config.levels}
        self.by_name = {
            name: Level(name, members[name], frozenset(below[name]), needs.get(name))
            for name in sorted(members, key=lambda n: (-len(below[n]), -len(members[n]), n))
        }
        """From the top down."""

    def __iter__(self) -> Iterator[Level]:
        return iter(self.by_name.values())

    def of(self, item: Artifact) -> Level | None:
        return self.by_name.get(self._names.get(item.id, ""))

    def are_apart(self, upper: Artifact, lower: Artifact) -> bool:
        """Whether the second cannot refine the first: it is of a sibling component, or above."""
        first, second = self.of(upper), self.of(lower)
        is_alike = self._sorts.get(upper.id) == self._sorts.get(lower.id)
        return bool(first and second and not is_alike and second.name not in first.below)

    def component_of(self, item: Artifact) -> str:
        """A level's components are told apart by their ids, or else by their places."""
        is_alone = len(self._catalog.in_file(item.path)) == 1
        return (
            "".join(item.name.split("__")[1:-1][:1])
            or self._sorts[item.id].prefix.upper()
            * (self._names[item.id] in self._of_several_prefixes)
            or item.scope
            or item.path.rpartition("/")[0] * is_alone
            or item.path
        )

    @cached_property
    def _of_several_prefixes(self) -> set[str]:
        return {x.name for x in self if len({self._sorts[item.id].prefix for item in x.items}) > 1}


def traced_items(catalog: Catalog) -> list[Artifact]:
    """The requirements and use cases. A project with none keeps what it wants in its work items."""
    return catalog.names.specification or catalog.names.traceable_work


def _configured_sort(item: Artifact, config: Config, catalog: Catalog) -> Sort:
    file = catalog.files[item.path]
    found = sort_of(item, file.format)
    for level in config.levels:
        if _takes(level, item, (file.group, found.level, found.prefix)):
            return Sort(level.name, found.prefix)
    is_traced = file.group and any(file.group in (p.source, p.target) for p in config.trace)
    return Sort(file.group, found.prefix) if is_traced else found


def _takes(level: LevelSettings, item: Artifact, names: Iterable[str]) -> bool:
    if not (level.ids or level.types):
        return level.name.casefold() in map(str.casefold, names)
    has_prefix = item.name.casefold().startswith(tuple(map(str.casefold, level.ids)))
    return has_prefix or item.type.casefold() in map(str.casefold, level.types)


def _refinements(declared: Declared) -> Iterator[tuple[str, str]]:
    for found in declared.declarations:
        if found.citation.role is Role.REFINES:
            pair = found.cited.id, found.owner.id
            yield (pair[1], pair[0]) if found.citation.is_reversed else pair


def _level_names(
    sorts: dict[str, Sort], refinements: Sequence[tuple[str, str]], configured: set[str]
) -> dict[Sort, str]:
    """Where links show more than names do, the prefixes that stand alike form a level."""
    sizes = Counter(sorts.values())
    counts = Counter((sorts[upper], sorts[lower]) for upper, lower in refinements)
    places: dict[Sort, set[tuple[bool, str]]] = {}
    for (upper, lower), count in counts.items():
        is_namesake = upper.level == lower.level
        if upper == lower or (is_namesake and count < _SHARE_THAT_MAKES_A_LEVEL * sizes[lower]):
            continue
        for own, other in ((upper, lower), (lower, upper)):
            if (is_namesake or not own.level) and own.level not in configured:
                partner = other.prefix if is_namesake else other.level or other.prefix
                places.setdefault(own, set()).add((own is upper, partner))
    alike: dict[frozenset[tuple[bool, str]], list[Sort]] = {}
    for sort, place in places.items():
        parents = frozenset(entry for entry in place if not entry[0])
        alike.setdefault(parents or frozenset(place), []).append(sort)
    plain = "other" if any(sort.level or sort in places for sort in sizes) else "requirement"
    names = {sort: sort.level or plain for sort in sizes}
    for some in alike.values():
        prefixes = sorted(sort.prefix.upper() or "no prefix" for sort in some)
        name = ", ".join(prefixes[:_PREFIXES_IN_A_NAME] + ["…"] * (len(some) > _PREFIXES_IN_A_NAME))
        names |= dict.fromkeys(some, name)
    return names


def _configured_edges(config: Config) -> Iterator[tuple[str, str]]:
    for level in config.levels:
        yield from ((parent, level.name) for parent in level.parents)
        yield from ((level.name, need) for need in level.needs or ())
    yield from ((pair.source, pair.target) for pair in config.trace)


def _net(linked: Counter[tuple[str, str]]) -> list[tuple[str, str]]:
    """The best attested first."""
    return [(a, b) for (a, b), count in linked.most_common() if count > linked[b, a]]


def _customary_edges(ranks: dict[str, int | None]) -> Iterator[tuple[str, str]]:
    for (upper, high), (lower, low) in permutations(sorted(ranks.items(), key=str), 2):
        if high is not None and (high < 0 if low is None else high < low):
            yield upper, lower


def _put_below(below: dict[str, set[str]], upper: str, lower: str) -> None:
    """Unless something that came first has put them the other way round."""
    if upper in below and lower in below and upper != lower and upper not in below[lower]:
        for name, lowers in below.items():
            if name == upper or upper in lowers:
                lowers |= {lower, *below[lower]}
