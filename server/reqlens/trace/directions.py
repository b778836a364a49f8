"""Between which artifacts links are looked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter

from reqlens.config import Config
from reqlens.index.catalog import ByPath, Catalog
from reqlens.model import Artifact, Kind, Role, Syntax
from reqlens.sources import clauses
from reqlens.trace.declared import Declared
from reqlens.trace.levels import Levels, traced_items
from reqlens.trace.link import Declaration


@dataclass(frozen=True)
class Direction:
    name: str
    sources: list[Artifact]
    targets_by_path: ByPath
    refined: frozenset[str] = frozenset()
    """The ids of the items that other items refine."""

    @cached_property
    def targets(self) -> list[Artifact]:
        return _flattened(self.targets_by_path)


def directions(
    config: Config, catalog: Catalog, declared: Declared, levels: Levels
) -> list[Direction]:
    if config.trace:
        found = [
            Direction(
                f"{pair.source} → {pair.target}",
                _flattened(_select(config, catalog, pair.source)),
                _select(config, catalog, pair.target),
            )
            for pair in config.trace
        ]
    else:
        found = _by_default(catalog, levels)
    parts, refined = _latent_clauses(catalog, declared), _refined(declared.declarations)
    for at, direction in enumerate(found):
        sources = [source for source in direction.sources if not declared.why_inactive(source)]
        if parts and _leads_to_code(direction):
            sources = [each for whole in sources for each in (whole, *parts.get(whole.id, ()))]
        found[at] = replace(direction, sources=sources, refined=refined)
    return [direction for direction in found if direction.sources and direction.targets_by_path]


def _latent_clauses(catalog: Catalog, declared: Declared) -> dict[str, list[Artifact]]:
    """By their item's id. A project that marks an item as a whole has no use for them."""
    found: dict[str, list[Artifact]] = {}
    for clause in catalog.documents.latent_clauses.values():
        if not (clause.inactive or clause.id in catalog.names.by_id):
            found.setdefault(clauses.whole_of(clause.id), []).append(clause)
    marked = {d.cited.id for d in declared.declarations if found and d.owner.unit_kind}
    return {id_: parts for id_, parts in found.items() if len(parts) > 1 and id_ not in marked}


def _leads_to_code(direction: Direction) -> bool:
    return any(found[-1].unit_kind and found[1:] for found in direction.targets_by_path.values())


def _refined(declarations: Sequence[Declaration]) -> frozenset[str]:
    return frozenset(
        (found.owner if found.citation.is_reversed else found.cited).id
        for found in declarations
        if found.citation.role is Role.REFINES and found.citation.syntax is not Syntax.NESTING
    )


def _select(config: Config, catalog: Catalog, name: str) -> ByPath:
    if any(group.name == name for group in config.artifacts):
        return catalog.in_group(name)
    return catalog.of_kind(Kind(name))


def by_path(artifacts: Iterable[Artifact]) -> ByPath:
    """Those of one file must stand together."""
    return {path: list(found) for path, found in groupby(artifacts, attrgetter("path"))}


def _flattened(artifacts: ByPath) -> list[Artifact]:
    return list(chain.from_iterable(artifacts.values()))


def _by_default(catalog: Catalog, levels: Levels) -> list[Direction]:
    sources = traced_items(catalog)
    found = [
        Direction(f"→ {Kind.CODE}", sources, catalog.code.of_kind(Kind.CODE)),
        Direction(f"→ {Kind.TEST}", sources, catalog.of_kind(Kind.TEST)),
    ]
    for level in (level for level in levels if level.below):
        lower = {item.id for name in level.below for item in levels.by_name[name].items}
        targets = by_path(item for item in sources if item.id in lower)
        found.append(Direction(f"{level.name} →", level.items, targets))
    return found
