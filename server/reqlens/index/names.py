"""The items' names: which clash, what each is then called, and which item a citation means."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from reqlens.model import SPECIFYING, Artifact, Citation, Kind, Naming, SourceFile, Syntax
from reqlens.sources import ids, places


class Names:
    def __init__(self, documents: Sequence[SourceFile]) -> None:
        self.items = [artifact for file in documents for artifact in file.artifacts]
        self.duplicates: list[list[Artifact]] = []
        self.requalified: dict[str, SourceFile] = {}
        """Each file in which an id had to be lengthened to be unique."""
        self._similar: dict[str, list[str]] = {}
        self._restating: set[str] = set()
        keys = [item.id.casefold() for item in self.items]
        if len(set(keys)) < len(keys):
            self._settle_clashes(keys, documents)
        self.by_id = {item.id: item for item in self.items}

    def _settle_clashes(self, keys: list[str], documents: Sequence[SourceFile]) -> None:
        counts = Counter(keys)
        clashes: dict[str, list[Artifact]] = {}
        for key, item in zip(keys, self.items, strict=True):
            if counts[key] > 1:
                clashes.setdefault(key, []).append(item)
        renamed: dict[int, Artifact] = {}
        for namesakes in clashes.values():
            renamed.update(self._tell_apart(namesakes))
        paths = {artifact.path for artifact in renamed.values()}
        for file in documents:
            if file.path in paths:
                artifacts = tuple(renamed.get(id(a), a) for a in file.artifacts)
                self.requalified[file.path] = replace(file, artifacts=artifacts)
        self.items = [renamed.get(id(item), item) for item in self.items]

    def _tell_apart(self, namesakes: list[Artifact]) -> dict[int, Artifact]:
        stated = [item for item in namesakes if item.naming is not Naming.DERIVED]
        restating = _restatements(stated)
        stated = [item for item in stated if id(item) not in restating]
        is_per_folder = len(stated) > 1 and self._numbering_restarts(stated)
        renamed: dict[int, Artifact] = {}
        taken: Counter[str] = Counter()
        for item in namesakes:
            folder = places.folder_of(item.path)
            if item.naming is Naming.DERIVED or id(item) in restating:
                new_id = item.path if item.name in item.path else f"{item.path}#{item.name}"
            elif len(stated) == 1:
                continue
            else:
                new_id = f"{folder}/{item.name}" if is_per_folder else f"{item.path}#{item.name}"
            taken[new_id] += 1
            new_id += f"#{taken[new_id]}" if taken[new_id] > 1 else ""
            renamed[id(item)] = replace(item, id=new_id, scope=item.scope or folder)
        self._restating.update(renamed[key].id for key in restating)
        clashing: dict[str, list[Artifact]] = {}
        for item in stated if len(stated) > 1 else ():
            folder = places.folder_of(item.path) if is_per_folder else ""
            clashing.setdefault(folder, []).append(renamed[id(item)])
        self.duplicates += [group for group in clashing.values() if len(group) > 1]
        return renamed

    def _numbering_restarts(self, namesakes: list[Artifact]) -> bool:
        """Feature folders are siblings that use the same file name or all count from one id."""
        folders = {places.folder_of(item.path) for item in namesakes}
        if "" in folders or any(item.naming is Naming.GLOBAL for item in namesakes):
            return False
        if not _are_siblings(folders):
            return len(folders) > 1 and _share_a_file_name(namesakes)
        family = ids.family(namesakes[0].name)
        firsts = {self._first_ids[folder, family] for folder in folders}
        return _share_a_file_name(namesakes) or len(firsts) == 1

    @cached_property
    def _first_ids(self) -> dict[tuple[str, str], str]:
        first: dict[tuple[str, str], str] = {}
        for item in self.items:
            key = places.folder_of(item.path), ids.family(item.name)
            order = ids.natural_order(item.name)
            first[key] = min(first.get(key, order), order)
        return first

    @cached_property
    def _defining(self) -> list[Artifact]:
        return [item for item in self.items if item.id not in self._restating]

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
        found = self.called(citation.name)
        if not found:
            return found
        within = citation.within.casefold()
        if narrowed := [a for a in found if within and _last_part(a.scope) == within]:
            return narrowed
        if citation.syntax is Syntax.PLAIN:
            found = [item for item in found if _is_unmistakable(item)]
        elif within and citation.name[0].isdigit():
            return []
        if is_local := [item for item in found if owner and _is_near(item, owner)]:
            return is_local
        if unscoped := [item for item in found if not item.scope]:
            return unscoped
        # An item of one feature never means the namesake in another.
        is_in_a_feature = owner and owner.scope and owner.naming is Naming.FREE
        return [] if is_in_a_feature and (len(found) == 1 or citation.name[0].isdigit()) else found


def closest(typed: str, names: Iterable[str]) -> list[str]:
    from rapidfuzz import fuzz, process

    found = process.extract(typed, list(names), scorer=fuzz.ratio, limit=3, score_cutoff=70)
    return [name for name, _, _ in found]


def _restatements(namesakes: list[Artifact]) -> set[int]:
    """The identities of those that give way. Those of sibling features never do."""
    unsure = {id(item) for item in namesakes if item.may_restate}
    if len(unsure) in (0, len(namesakes)):
        return set()
    folders = {places.folder_of(item.path) for item in namesakes}
    return set() if _are_siblings(folders) and _share_a_file_name(namesakes) else unsure


def _are_siblings(folders: set[str]) -> bool:
    return len(folders) > 1 and len(set(map(places.folder_of, folders))) == 1


def _share_a_file_name(items: list[Artifact]) -> bool:
    names = {places.file_name(item.path) for item in items}
    return len(names) == 1 and items[0].name.casefold() not in names.pop().casefold()


def _last_part(scope: str) -> str:
    return scope.rpartition("/")[2].casefold()


def _is_unmistakable(item: Artifact) -> bool:
    """A name such as `keep-warm` is also an ordinary phrase, unless its scope is written too."""
    if item.naming is Naming.DERIVED:
        return ids.is_numbered(item.name) and (item.name.isupper() or bool(ids.kind_of(item.name)))
    return not (item.name.replace("-", "").isalpha() and item.name.islower())


def _is_near(item: Artifact, owner: Artifact) -> bool:
    if not item.scope:
        return False
    # A package's name cannot hold the hyphens of its feature's.
    feature = _last_part(item.scope).replace("_", "-")
    folders = owner.path.casefold().replace("_", "-").split("/")[:-1]
    return item.scope == owner.scope or feature in folders
