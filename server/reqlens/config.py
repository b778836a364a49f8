"""`reqlens.toml`."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from reqlens.errors import ReqlensError
from reqlens.model import Kind
from reqlens.text.decoding import decode
from reqlens.text.languages import LANGUAGES

FILE_NAME = "reqlens.toml"
DATA_FOLDER = ".reqlens"
CODE, TEST, PASSING_TEST = NEEDS = "code", "test", "passing-test"
"""What a level can need, besides other levels."""

Share = Annotated[float, Meta(ge=0, le=1)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Classifier = Literal["forest", "bayes", "logistic", "svm"]
Rebalancing = Literal["smote", "undersample", "none"]
type LearnerNames = Mapping[str, Collection[str]]
"""The learners that each table of the file may name."""
Rule = Literal[
    "stale", "disputed", "dangling", "duplicate-id", "broken-marker", "incomplete-marker",
    "unreadable", "unmet-need", "uncommitted", "test-failed",
]  # fmt: skip


class Table(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    pass


class Columns(Table, frozen=True):
    """The headers of an export's columns, where the guess is wrong."""

    id: str = ""
    title: str = ""
    text: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


class Group(Table, frozen=True):
    include: tuple[str, ...]
    kind: Kind | None = None
    name: str = ""
    exclude: tuple[str, ...] = ()
    unit: Literal["auto", "file"] = "auto"
    columns: Columns = Columns()


class TracePair(Table, frozen=True):
    source: str
    target: str


class LevelSettings(Table, frozen=True):
    name: str
    ids: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    needs: tuple[str, ...] | None = None


class ResultSettings(Table, frozen=True):
    include: tuple[str, ...] = ()


class LinkSettings(Table, frozen=True):
    learner: str = "kernel"
    classifier: Classifier = "forest"
    rebalancing: Rebalancing = "smote"
    embeddings: str = ""


class TagSettings(Table, frozen=True):
    learner: str = "learned"
    threshold: Share = 0.5


class CheckSettings(Table, frozen=True):
    allow: tuple[Rule, ...] = ()
    implemented: Percent = 0
    tested: Percent = 0
    traced_code: Percent = 0
    traced_tests: Percent = 0


class Config(Table, frozen=True):
    language: str = ""
    exclude: tuple[str, ...] = ()
    external: tuple[str, ...] = ()
    id_pattern: str = ""
    default_branch: str = ""
    artifacts: tuple[Group, ...] = ()
    trace: tuple[TracePair, ...] = ()
    levels: tuple[LevelSettings, ...] = ()
    results: ResultSettings = ResultSettings()
    links: LinkSettings = LinkSettings()
    tags: TagSettings = TagSettings()
    check: CheckSettings = CheckSettings()


class ConfigError(ReqlensError):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(f"{FILE_NAME}:{line + 1}: {cause}")
        self.cause = cause
        self.line = line


def find_root(folder: Path, *, or_repository: bool = True) -> Path:
    """The nearest folder upwards that holds a configuration, decisions or a repository."""
    for candidate in (folder, *folder.parents):
        if any(os.path.exists(candidate / name) for name in (FILE_NAME, DATA_FOLDER)):
            return candidate
        if os.path.exists(candidate / ".git"):
            return candidate if or_repository else folder
    return folder


def load(root: Path, learners: LearnerNames) -> Config:
    try:
        return parse(decode((root / FILE_NAME).read_bytes()), learners)
    except FileNotFoundError:
        return Config()
    except OSError as error:
        raise ConfigError(error.strerror or str(error), 0) from error


def parse(text: str, learners: LearnerNames) -> Config:
    try:
        config = msgspec.convert(tomllib.loads(text), Config)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        raise ConfigError(str(error), int(at[1]) - 1 if at else text.count("\n")) from error
    except RecursionError as error:
        raise ConfigError("its values are nested too deeply", 0) from error
    except msgspec.ValidationError as error:
        raise ConfigError(_explain(str(error)), _line_of(str(error), text)) from error
    config = msgspec.structs.replace(config, language=config.language.lower())
    _check_names(config, text, learners)
    _check_levels(config, text)
    _check_id_pattern(config.id_pattern, text)
    return config


def _check_id_pattern(pattern: str, text: str) -> None:
    try:
        embedded = re.compile(f"^(?:{pattern})")
        cause = "it has a named group" if embedded.groupindex else ""
        cause = cause or ("it matches the empty text" if pattern and embedded.match("") else "")
    except (re.error, OverflowError, RecursionError) as error:
        cause = getattr(error, "msg", str(error))
    if cause:
        raise ConfigError(f"id-pattern is not usable: {cause}", _line_of("`$.id-pattern`", text))


def _check_names(config: Config, text: str, learners: LearnerNames) -> None:
    for table, names in learners.items():
        if (name := getattr(config, table).learner) not in names:
            cause = f"unknown learner {name!r}; choose from {', '.join(names)}"
            raise ConfigError(cause, _line_of(f"`$.{table}.learner`", text))
    if config.language and config.language not in LANGUAGES:
        cause = f"unknown language {config.language!r}; choose from {', '.join(LANGUAGES)}"
        raise ConfigError(cause, _line_of("`$.language`", text))
    known = [group.name for group in config.artifacts if group.name] + [k.value for k in Kind]
    for number, pair in enumerate(config.trace):
        for side, name in (("source", pair.source), ("target", pair.target)):
            if name not in known:
                cause = f"[[trace]] names {name!r}; choose from {', '.join(known)}"
                raise ConfigError(cause, _line_of(f"`$.trace[{number}].{side}`", text))


def _check_levels(config: Config, text: str) -> None:
    names = [level.name for level in config.levels]
    for number, level in enumerate(config.levels):
        for key, named, known in (
            ("parents", level.parents, names),
            ("needs", level.needs or (), [*NEEDS, *names]),
        ):
            if unknown := [name for name in named if name not in known]:
                cause = f"[[levels]] names {unknown[0]!r}; choose from {', '.join(known)}"
                raise ConfigError(cause, _line_of(f"`$.levels[{number}].{key}`", text))
        if level.name in (*NEEDS, "", *names[:number]):
            cause = f"{level.name!r} is taken; give the level another name"
            raise ConfigError(cause, _line_of(f"`$.levels[{number}].name`", text))


def _explain(complaint: str) -> str:
    plain = complaint.replace("Object contains unknown field", "unknown key").replace("`$.", "`")
    plain = plain.replace("Object missing required field", "missing key").replace(" - at ", " at ")
    plain = plain.replace("Invalid enum value", "unknown value")
    return f"{plain}; choose from {', '.join(Kind)}" if plain.endswith(".kind`") else plain


def _line_of(complaint: str, text: str) -> int:
    """Follows the path in one of msgspec's complaints, such as `$.trace[1].source`."""
    path = re.search(r"`\$\.(.+)`", complaint)
    steps = re.findall(r"([\w-]+)(?:\[(\d+)\])?", path[1]) if path else []
    steps += [(key, "") for key in re.findall(r"unknown field `(.+?)`", complaint)]
    position = 0
    for key, index in steps:
        pattern = re.compile(rf"^[ \t\[]*{re.escape(key)}\b", re.MULTILINE)
        matches = list(pattern.finditer(text, position))
        headers = [match for match in matches if "[" in match[0]]
        if found := [match.start() for match in headers or matches]:
            position = found[min(int(index or 0), len(found) - 1)]
    return text.count("\n", 0, position)
