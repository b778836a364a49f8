"""Git's rules for ignoring files. Git says which files hold them, and what it tracks anyway."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import re2
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from reqlens.git.checkout import Checkout
from reqlens.sources import places
from reqlens.text.decoding import decode


@dataclass(frozen=True)
class _RuleFile:
    name: str
    rules: GitIgnoreSpec
    folder: str
    """Where in the workspace it applies, with a slash unless that is the root."""
    lead: str = ""
    """The path to that folder from where its patterns start."""

    def verdict(self, path: str) -> bool | None:
        """None if no pattern matches, as for most paths."""
        is_matched = self._all_at_once.check_file(path).include is not None
        return self.rules.check_file(path).include if is_matched else None

    @cached_property
    def _all_at_once(self) -> GitIgnoreSpec:
        """RE2 is many times quicker, but weighs a folder's pattern against a file's otherwise."""
        with suppress(re2.error):  # it refuses huge sets, and some `[:classes:]`
            return GitIgnoreSpec(self.rules.patterns, backend="re2")
        return self.rules


@dataclass(frozen=True)
class IgnoreRules:
    """Those that apply in one folder."""

    files: tuple[_RuleFile, ...] = ()
    """The strongest first."""
    tracked: frozenset[str] = frozenset()
    """The files that git tracks in spite of them, and the folders of those, with a slash."""
    ignores_case: bool = False
    inherited: str = ""
    """The rule file that covers this folder, which is entered only for its tracked files."""

    @staticmethod
    def of_repository(checkout: Checkout, folder: str) -> IgnoreRules:
        tracked = {folder + path for path in checkout.tracked_though_ignored}
        for path in list(tracked):
            while path := places.folder_of(path):
                tracked.add(f"{path}/")
        files = (
            _RuleFile(os.path.normpath(file), _read(file, checkout.ignores_case), folder, lead)
            for lead, file in checkout.ignore_files
        )
        return IgnoreRules(
            tuple(f for f in files if len(f.rules)), frozenset(tracked), checkout.ignores_case
        )

    def inside(self, folder: str, own_file: Path | None) -> IgnoreRules:
        rules = replace(self, inherited=self._matching(folder)) if folder in self.tracked else self
        if not own_file:
            return rules
        own = _RuleFile(f"{folder}.gitignore", _read(own_file, self.ignores_case), folder)
        return replace(rules, files=(own, *self.files))

    def covering(self, path: str) -> str:
        """The rule file that ignores a path, if one does. That of a folder ends in a slash."""
        return "" if path in self.tracked else self._matching(path)

    def _matching(self, path: str) -> str:
        for file in () if self.inherited else self.files:
            own = file.lead + path[len(file.folder) :]
            verdict = file.verdict(own.lower() if self.ignores_case else own)
            if verdict is not None:
                return file.name if verdict else ""
        return self.inherited


def patterns(lines: list[str]) -> GitIgnoreSpec:
    """Passes over invalid ones, as git does."""
    valid: list[GitIgnoreSpecPattern] = []
    for line in (line for line in lines if line[:1] not in "#"):
        with suppress(ValueError, re.error):
            valid += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return GitIgnoreSpec(valid, backend="simple")


def text_of(file: Path) -> str:
    return decode(file.read_bytes()) if os.path.isfile(file) and os.access(file, os.R_OK) else ""


def _read(file: Path, ignores_case: bool) -> GitIgnoreSpec:
    text = text_of(file)
    return patterns((text.lower() if ignores_case else text).split("\n"))
