"""Gives items that share an id unique ones, and says which of those clashes are mistakes."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from reqlens.model import Artifact, Naming, SourceFile
from reqlens.sources import ids, places

_MANY_ITEMS = 5
_DOCUMENTS = re.compile(r"(?:^|/)(?:docs?|documentation|reqs?|requirements|specs?)/", re.IGNORECASE)


class Clashes:
    def __init__(self, documents: Sequence[SourceFile]) -> None:
        self.items = [artifact for file in documents for artifact in file.artifacts]
        self.duplicates: list[list[Artifact]] = []
        self.requalified: dict[str, SourceFile] = {}
        """Each file in which an id had to be lengthened to be unique."""
        self.restating: set[str] = set()
        self.projects: dict[str, set[str]] = {}
        """By a family of ids, the folders of the projects that each use it for themselves."""
        keys = [item.id.casefold() for item in self.items]
        if len(set(keys)) < len(keys):
            self._settle(keys, documents)

    def _settle(self, keys: list[str], documents: Sequence[SourceFile]) -> None:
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
        homes = self._homes_of(stated) if len(stated) > 1 else {}
        if not homes and (copies := {id(item) for item in stated if item.path in self._copies}):
            restating, stated = restating | copies, [a for a in stated if id(a) not in copies]
        renamed: dict[int, Artifact] = {}
        taken: Counter[str] = Counter()
        for item in namesakes:
            home = homes.get(item.path, "")
            if item.naming is Naming.DERIVED or id(item) in restating:
                new_id = item.path if item.name in item.path else f"{item.path}#{item.name}"
            elif len(stated) == 1:
                continue
            else:
                new_id = f"{home}/{item.name}" if home else f"{item.path}#{item.name}"
            taken[new_id] += 1
            new_id += f"#{taken[new_id]}" if taken[new_id] > 1 else ""
            scope = item.scope or home or places.folder_of(item.path)
            renamed[id(item)] = replace(item, id=new_id, scope=scope)
        self.restating.update(renamed[key].id for key in restating)
        clashing: dict[str, list[Artifact]] = {}
        for item in stated if len(stated) > 1 else ():
            clashing.setdefault(homes.get(item.path, ""), []).append(renamed[id(item)])
        self.duplicates += [group for group in clashing.values() if len(group) > 1]
        return renamed

    def _homes_of(self, namesakes: list[Artifact]) -> dict[str, str]:
        """By its path, the project or feature within which each is meant to be unique."""
        if homes := _projects_of({item.path for item in namesakes}):
            self.projects.setdefault(ids.prefix(namesakes[0].name), set()).update(homes.values())
        elif self._numbering_restarts(namesakes):
            homes = {item.path: places.folder_of(item.path) for item in namesakes}
        return homes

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
    def _copies(self) -> set[str]:
        """The files whose many items are all just those of a file that lies less deep."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for path, items in groupby(self.items, lambda item: item.path):
            alike.setdefault(tuple(f"{a.name} {a.fingerprint}" for a in items), []).append(path)
        groups = (paths for items, paths in alike.items() if len(items) >= _MANY_ITEMS)
        return {path for paths in groups for path in sorted(paths, key=lambda p: p.count("/"))[1:]}

    @cached_property
    def _first_ids(self) -> dict[tuple[str, str], str]:
        first: dict[tuple[str, str], str] = {}
        for item in self.items:
            key = places.folder_of(item.path), ids.family(item.name)
            order = ids.natural_order(item.name)
            first[key] = min(first.get(key, order), order)
        return first


def _projects_of(paths: set[str]) -> dict[str, str]:
    """Projects lie side by side, and each has a folder of documents of its own."""
    found = {path: _DOCUMENTS.search(path) for path in paths}
    homes = {path: path[: at.start()] if at else "" for path, at in found.items()}
    folders = set(homes.values())
    return homes if len(folders) > 1 and "" not in folders else {}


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
