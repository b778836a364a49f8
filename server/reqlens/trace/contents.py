from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reqlens.config import Config, ConfigError
from reqlens.index.catalog import Catalog
from reqlens.model import SourceFile
from reqlens.sources import readers, recent
from reqlens.sources.discovery import Discovery
from reqlens.text.fingerprints import text_digest
from reqlens.text.languages import Languages
from reqlens.trace.declared import Declared
from reqlens.trace.directions import Direction, directions
from reqlens.trace.levels import Levels


@dataclass(frozen=True)
class Contents:
    """What the workspace's own files say at one moment."""

    root: Path
    config: Config
    config_error: ConfigError | None
    """If set, `config` is the last one that could be read."""
    discovery: Discovery
    languages: Languages
    catalog: Catalog
    declared: Declared

    @cached_property
    def directions(self) -> list[Direction]:
        return directions(self.config, self.catalog, self.declared, self.levels)

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.config, self.catalog, self.declared)

    def language_of(self, path: str) -> str:
        file = self.catalog.files.get(path)
        return (file.language if file else "") or self.languages.others

    def read(self, path: str, content: str | bytes) -> SourceFile | None:
        """Reads another version of a file, such as an editor's buffer, without indexing it."""
        indexed = self.catalog.files.get(path)
        if indexed and isinstance(content, str) and indexed.digest == text_digest(content):
            return indexed
        assignment = self.discovery.assign(path)
        if isinstance(assignment, str):
            return None
        if isinstance(content, str) and readers.FORMATS[assignment.format].is_export:
            return indexed
        return recent.read(assignment, content, self.language_of(path))
