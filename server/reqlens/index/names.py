"""The items by their names, and which item a citation means."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec.structs import replace

from reqlens.index.clashes import Clashes
from reqlens.model import SPECIFYING, Artifact, Citation, Kind, Naming, SourceFile, Syntax
from reqlens.sources import ids
from reqlens.sources.places import ends_of


class Names:
    def __init__(self, documents: Sequence[SourceFile]) -> None:
        self._clashes = clashes = Clashes(documents)
        self.items, self.duplicates = clashes.items, clashes.duplicates
        self.requalified = clashes.requalified
        self.by_id = {item.id: item for item in self.items}
        self._similar: dict[str, list[str]] = {}

    @cached_property
    def _defining(self) -> list[Artifact]:
        return [item for item in self.items if item.id not in self._clashes.restating]

    @cached_property
    def _by_name(self) -> dict[str, list[Artifact]]:
        found: dict[str, list[Artifact]] = {}
        for item in self._defining:
            found.setdefault(item.name.casefold(), []).append(item)
            if item.alias and item.alias != item.name:
                found.setdefault(item.alias.casefold(), []).append(item)
        return found

    @cached_property
    def specification(self) -> list[Artifact]:
        return [item for item in self._defining if item.kind in SPECIFYING]

    @cached_property
    def work_items(self) -> list[Artifact]:
        return [item for item in self.items if item.kind is Kind.WORK_ITEM]

    @cached_property
    def traceable_work(self) -> list[Artifact]:
        return [item for item in self._defining if item.kind is Kind.WORK_ITEM]

    @cached_property
    def other_items(self) -> list[Artifact]:
        return [item for item in self.items if item.kind is not Kind.WORK_ITEM]

    @cached_property
    def patterns(self) -> frozenset[str]:
        """How the requirements' ids are written. An unknown id written so is a mistake."""
        stated = (a for a in self.specification if ids.is_numbered(a.name))
        return frozenset(ids.pattern(a.name) for a in stated if len(ids.family(a.name)) > 1)

    @cached_property
    def prefixes(self) -> frozenset[str]:
        return frozenset(ids.prefix(name) for name in self._by_name)

    @cached_property
    def _by_scoped_name(self) -> dict[tuple[str, str], list[Artifact]]:
        """Under each end of its scope: `plant/pump` and `pump`."""
        found: dict[tuple[str, str], list[Artifact]] = {}
        for item in (item for item in self._defining if item.scope):
            for scope in ends_of(_plain(item.scope)):
                for name in {item.name.casefold(), item.alias.casefold()} - {""}:
                    found.setdefault((scope, name), []).append(item)
        return found

    @cached_property
    def _by_scrambled_name(self) -> dict[str, Artifact]:
        return {ids.scrambled(item.name): item for item in self.specification}

    def misspelt(self, name: str) -> Artifact | None:
        """The requirement that it would name but for a separator, swapped letters or a lead-in."""
        after_a_word = self.called(name.partition("_")[2])
        return self._by_scrambled_name.get(ids.scrambled(name)) or next(iter(after_a_word), None)

    def called(self, name: str) -> list[Artifact]:
        return self._by_name.get(name.casefold(), [])

    def similar(self, citation: Citation, owner: Artifact) -> list[Artifact]:
        """The items that the citation would name but for a slip of the hand."""
        name = citation.name.casefold()
        if name not in self._similar:
            self._similar[name] = closest(name, self._by_name)
        retyped = (self.cited(replace(citation, name=key), owner) for key in self._similar[name])
        return [found[0] for found in retyped if found]

    def cited(self, citation: Citation, owner: Artifact | None) -> list[Artifact]:
        """The items that a citation can mean. More than one makes it ambiguous."""
        name, within = citation.name.casefold(), citation.within
        for scope in ends_of(within) if citation.syntax is not Syntax.BRACKET else ():
            slashed = self.called(f"{scope}/{name}")
            if found := slashed or self._by_scoped_name.get((_plain(scope), name)):
                return found
        if name not in self._by_name:
            is_field = citation.syntax is Syntax.FIELD
            name = (ids.unpadded(name) if is_field else citation.keyword + name).casefold()
        if name not in self._by_name or (within and name[0].isdigit()):
            return []
        for near in self._near(name, owner) if owner else ():
            if found := [item for item in near if _fits(item, citation)]:
                return found
        found = [item for item in self._by_name[name] if _fits(item, citation)]
        if owner and (projects := self._clashes.projects.get(ids.prefix(citation.name))):
            # A project that numbers its own items never means those of another.
            own = next((f"{p}/" for p in projects if owner.path.startswith(f"{p}/")), "")
            others = tuple(f"{p}/" for p in projects if own and f"{p}/" != own)
            found = [a for a in found if a.path.startswith(own) or not a.path.startswith(others)]
        if unscoped := [item for item in found if not item.scope]:
            return unscoped
        # An item of one feature never means the namesake in another.
        is_in_a_feature = owner and owner.scope and owner.naming is Naming.FREE
        return [] if is_in_a_feature and (len(found) == 1 or name[0].isdigit()) else found

    def _near(self, name: str, owner: Artifact) -> Iterator[list[Artifact]]:
        """Those of the owner's own feature, of a folder above it, and of one with such a name."""
        if not self._by_scoped_name:
            return
        folders = _plain(owner.path).split("/")[:-1]
        above = accumulate(folders, lambda path, folder: f"{path}/{folder}")
        for scope in (_plain(owner.scope), *reversed(list(above))):
            found = self._by_scoped_name.get((scope, name), ())
            yield [item for item in found if _plain(item.scope) == scope]
        yield [
            a
            for folder in dict.fromkeys(folders)
            for a in self._by_scoped_name.get((folder, name), ())
        ]


def closest(typed: str, names: Iterable[str]) -> list[str]:
    from rapidfuzz import fuzz, process

    found = process.extract(typed, list(names), scorer=fuzz.ratio, limit=3, score_cutoff=70)
    return [name for name, _, _ in found]


def _plain(scope: str) -> str:
    """A package's name cannot hold the hyphens of its feature's."""
    return scope.casefold().replace("_", "-")


def _fits(item: Artifact, citation: Citation) -> bool:
    if citation.syntax is Syntax.BRACKET:
        return item.type == f"{citation.within or 'r'}[]"
    if citation.syntax is Syntax.PLAIN and not _is_unmistakable(item):
        return False
    # What stands before a slash is another id of a list, or else says where the item is.
    before = citation.within.rpartition("/")[2]
    return not before or ids.is_id(before) or f"/{_plain(before)}" in f"/{_plain(item.path)}"


def _is_unmistakable(item: Artifact) -> bool:
    """A name such as `keep-warm` is also an ordinary phrase, unless its scope is written too."""
    if item.naming is Naming.DERIVED:
        return ids.is_numbered(item.name) and (item.name.isupper() or bool(ids.kind_of(item.name)))
    return not (item.name.replace("-", "").isalpha() and item.name.islower())
