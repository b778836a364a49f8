"""Keeps the learners in step with the snapshots. Importing it loads numpy and scipy."""

from reqlens.features.view import View
from reqlens.index.files import Progress, no_progress
from reqlens.links.advisor import LinkAdvisor
from reqlens.links.related import Wording
from reqlens.tags.tagger import Taggers
from reqlens.trace.directions import traced_items
from reqlens.trace.snapshot import Snapshot


class Advisors:
    def __init__(self) -> None:
        self.links = LinkAdvisor()
        self._taggers: Taggers | None = None
        self._wording: Wording | None = None

    def taggers(self, snapshot: Snapshot) -> Taggers:
        self._taggers = Taggers(snapshot.contents, self._taggers)
        return self._taggers

    def with_links(self, snapshot: Snapshot, embedding: Progress | None = no_progress) -> View:
        items = traced_items(snapshot.catalog)
        if not self._wording or self._wording.items != items:
            self._wording = Wording(items)
        return View(snapshot, self.links.advise(snapshot, embedding), self._wording, self._taggers)
