"""The tools' answers: short plain text, in pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reqlens import prose
from reqlens.agent import excerpts
from reqlens.errors import ReqlensError
from reqlens.model import Artifact, Kind, Role, Shape, UnitKind
from reqlens.report import tables
from reqlens.report.data import Report
from reqlens.report.impact import impact_tables
from reqlens.service import discovery, gate, review
from reqlens.service.sheets import Sheet
from reqlens.service.view import View
from reqlens.trace import wording
from reqlens.trace.impact import Impact
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

if TYPE_CHECKING:
    from reqlens.tags.tagger import TagSuggestion

LINES = 40
"""Of a page that lists items."""
_PAGE_CHARACTERS = 8000
_LONGEST_LINE = 2000
_OWN_TEXT, _OTHER_TEXT = 3000, 600
_WORTH_AN_EXCERPT, _ALWAYS_QUOTED = 0.02, 4
_GUESSES, _TESTS = 3, 3
_FAINT = 0.1


def paged(lines: Sequence[str], page: int) -> str:
    pages: list[list[str]] = [[]]
    size = 0
    for line in (
        x[at : at + _LONGEST_LINE] for x in lines for at in range(0, len(x) or 1, _LONGEST_LINE)
    ):
        if (size := size + len(line) + 1) > _PAGE_CHARACTERS:
            pages.append([])
            size = len(line)
        pages[-1].append(line)
    return _numbered(pages[page - 1] if page <= len(pages) else [], page, len(pages))


def _numbered(lines: Sequence[str], page: int, pages: int) -> str:
    if page > pages:
        raise ReqlensError(f"There is no page {page}. The last is {pages}.")
    more = f" Call again with page={page + 1} for more." * (page < pages)
    return "\n".join([*lines, *[f"\nPage {page} of {pages}.{more}"] * (pages > 1)]).strip()


def status(report: Report) -> str:
    snapshot = report.snapshot
    if message := discovery.nothing_found(snapshot):
        return message
    counts = ", ".join(f"{count:,} {kind}" for kind, count in snapshot.catalog.counts().items())
    lines = [f"{snapshot.contents.root} has {counts}."]
    lines += [
        f"{name}: {count:,} of {wanted:,}" for name, (count, wanted) in report.tallies().items()
    ]
    lines += [
        f"Level {level}: implemented {implemented}, tested {tested}"
        for level, component, _, implemented, tested, _ in tables.levels(report).rows
        if component == tables.WHOLE_LEVEL
    ]
    rules = Counter(fault.rule for fault in report.faults)
    faults = ", ".join(f"{count:,} {rule}" for rule, count in rules.most_common())
    lines += [report.meaning_of_tested, f"Faults: {faults or 'none'}.", *report.notes[:LINES]]
    lacking = sum(row.implemented.is_missing or row.tested.is_missing for row in report.rows)
    steps = (
        (rules, "`check` lists the faults"),
        (
            lacking,
            f"`candidates` goes through the {lacking:,} requirements that lack code or a test",
        ),
        (snapshot.proposed, "ask the user to confirm the proposals with `reqlens review`"),
    )
    return "\n".join([*lines, f"Next: {'; '.join(s for due, s in steps if due) or 'nothing'}."])


def context(view: View, artifacts: Sequence[Artifact]) -> list[str]:
    """Each requirement's text is given once."""
    lines: list[str] = []
    quoted: set[str] = set()

    def entry(link: Link, own: Artifact, remark: str) -> Iterator[str]:
        partner = link.partner(own)
        yield f"- {_caption(partner)} ({remark})"
        if partner.shape is Shape.ITEM and partner.id not in quoted:
            quoted.add(partner.id)
            yield f"  {prose.shortened(partner.text, _OTHER_TEXT)}"
            below = (x for x in view.snapshot.matrix.of(partner) if x.source.id == partner.id)
            tests = [x.target.id for x in below if x.is_evidence and Role.VERIFIES in x.roles]
            if tests:
                yield f"  Verified by: {', '.join(tests[:_TESTS] + ['…'] * (len(tests) > _TESTS))}"

    for own in artifacts:
        around = view.snapshot.catalog.in_file(own.path) if len(artifacts) == 1 else [own]
        known = [
            (link, end)
            for end in reversed([a for a in around if a.encloses(own)])
            for link in view.snapshot.matrix.of(end)
            if link.state is not State.REJECTED
        ]
        likely = [
            x for x in view.likely(own, _GUESSES) if x.proposal or (x.probability or 0) >= _FAINT
        ]
        if known or likely or len(artifacts) == 1:
            lines += ["", f"# {_caption(own)}, lines {own.first_line + 1}-{own.last_line + 1}"]
            lines.append("Linked:" if known else "Linked: nothing.")
        for link, end in known:
            through = f"; through its {end.shape}" * (end is not own)
            lines += entry(link, end, _standing(link, view.snapshot) + through)
        lines += ["Likely, and not evidence:"] * bool(likely)
        for link in likely:
            lines += entry(link, own, _likelihood(link))
    return lines or ["Nothing in this file is linked, or likely to be."]


def candidates(sheet: Sheet, search: str, shown: slice, page: int) -> str:
    assert sheet.requirement
    item = sheet.requirement
    lines = [f"# {item.caption} ({item.location})"]
    if page == 1 and not search:
        fields = (f"{name}: {prose.shortened(value, _OTHER_TEXT)}" for name, value in item.fields)
        lines += [f"Under: {item.chapter}"] * bool(item.chapter)
        lines += [prose.excerpt(item, _OWN_TEXT), *fields]
        lines += [f"Linked already: {x.target.id} ({x.condition})" for x in sheet.linked[:LINES]]
    sides = {"Found": sheet.found} if search else {"Code": sheet.code, "Tests": sheet.tests}
    for title, rows in sides.items():
        lines.append(f"\n## {title}{'' if rows[shown] else ': none'}")
        for rank, row in enumerate(rows[shown]):
            link, unit = row.link, row.link.target
            is_aside = unit.kind is Kind.TEST and unit.unit_kind is not UnitKind.TEST_CASE
            about = f"line {unit.line + 1}", _likelihood(link), "no test case" * is_aside
            lines.append(f"\n### {unit.id} ({', '.join(filter(None, about))})")
            is_faint = link.probability is not None and link.probability < _WORTH_AN_EXCERPT
            lines += () if is_faint and rank >= _ALWAYS_QUOTED else excerpts.of(row)
    if any(rows[shown.stop :] for rows in sides.values()):
        lines.append(f"\nFor more, call again with page={page + 1}. `read` gives any unit whole.")
    return "\n".join(lines)


def whole(snapshot: Snapshot, artifact: Artifact, line: int) -> list[str]:
    links = (x for x in snapshot.matrix.of(artifact) if x.state is not State.REJECTED)
    text = wording.statement(artifact).split("\n")
    text = text if artifact.shape is Shape.ITEM else text[max(0, line - 1 - artifact.first_line) :]
    return [
        f"# {artifact.id} ({artifact.kind}, {artifact.location})",
        *text,
        *(f"Link: {x.partner(artifact).id} ({_standing(x, snapshot)})" for x in links),
    ]


def impact(view: View, found: Impact, guesses: Sequence[Link]) -> list[str]:
    lines = [] if found.changes else [f"No artifact has changed since {found.base[:12]}."]
    if doubted := review.needing_attention(view):
        lines.append(f"\n# Stale or disputed links ({len(doubted)})")
        lines.append("Read both ends, and `propose` whether each still holds.")
    for link in doubted:
        changes = "; ".join(wording.in_short(d.lines) or d.summary for d in link.differences)
        verdict = f" [{link.proposal.signature}]" if link.proposal else ""
        lines.append(f"- {link.source.id} → {link.target.id}: {changes or link.state}{verdict}")
    if dangling := view.snapshot.matrix.dangling:
        lines.append(f"\n# Accepted links that have lost an end ({len(dangling)})")
        lines += [f"- {placed.ruling.decision}" for placed in dangling]
    for title, header, rows in impact_tables(found, guesses):
        lines += [f"\n# {title} ({len(rows)}): {' | '.join(header).lower()}"]
        lines += [f"- {' | '.join(map(str, row))}" for row in rows]
    return lines


def check(checked: gate.Checked) -> list[str]:
    faults = prose.counted(len(checked.failing), "fault")
    faults += f"; {checked.excused:,} excused by the baseline" * bool(checked.excused)
    lines = [f"The gate {'fails' if checked.failing else 'passes'}: {faults}.", *checked.notes]
    if any(isinstance(fault.cause, Link) for fault in checked.failing):
        lines.append("Only a person can confirm a link. You can `propose` whether it holds.")
    for weight, some in (("error", checked.failing), ("warning", checked.warnings)):
        for fault in gate.folded(some):
            link = fault.cause
            ends = f" ({link.source.id} → {link.target.id})" if isinstance(link, Link) else ""
            lines.append(f"{fault.path}:{fault.span.line + 1}: {weight}: {fault.message}{ends}")
    return lines


def tags(
    items: Sequence[Artifact], found: Sequence[Sequence[TagSuggestion]], page: int, total: int
) -> str:
    lines = []
    for item, likely in zip(items, found, strict=True):
        has = ", ".join(tag.name for tag in item.tags)
        worthwhile = (tag for tag in likely if tag.strength is None or tag.strength >= _FAINT)
        lacks = ", ".join(f"{tag.name} {tag.shown_strength}" for tag in worthwhile)
        lines.append(
            f"{item.caption} ({item.location}) has: {has or 'none'}; suggested: {lacks or 'none'}"
        )
    return _numbered(lines, page, -(-total // LINES))


def _caption(artifact: Artifact) -> str:
    return artifact.caption if artifact.shape is Shape.ITEM else artifact.id


def _standing(link: Link, snapshot: Snapshot) -> str:
    role = "related only" if link.roles == {Role.RELATES} else min(link.roles)
    parts = role, link.condition, link.reservation, link.inactive, snapshot.outcome_of(link)
    return ", ".join(filter(None, parts))


def _likelihood(link: Link) -> str:
    if link.proposal:
        return link.proposal.signature
    if link.mention:
        return "a comment mentions the id"
    return "" if link.probability is None else f"{prose.percent(link.probability)} likely"
