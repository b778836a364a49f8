"""Keeps the learners in step with the snapshots. Importing it loads numpy and scipy."""

from reqlens.links.advisor import LinkAdvisor
from reqlens.links.related import Wording
from reqlens.progress import Scheduler, run_now
from reqlens.service.view import View
from reqlens.tags.tagger import Taggers
from reqlens.trace.levels import traced_items
from reqlens.trace.snapshot import Snapshot


def taggers(snapshot: Snapshot, earlier: Taggers | None = None) -> Taggers:
    """Is here so that two threads never import numpy at once."""
    return Taggers(snapshot.contents, earlier)


class Learners:
    def __init__(self) -> None:
        self._links = LinkAdvisor()
        self._wording: Wording | None = None

    def view(
        self, snapshot: Snapshot, schedule: Scheduler = run_now, *, may_patch: bool = False
    ) -> View:
        """With its links learned."""
        items = traced_items(snapshot.catalog)
        if not self._wording or self._wording.items != items:
            self._wording = Wording(items)
        suggestions = self._links.advise(snapshot, schedule, may_patch=may_patch)
        return View(snapshot, suggestions, self._wording)
