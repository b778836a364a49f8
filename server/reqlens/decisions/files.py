"""The layout of a decision file: a line per decision, and then each of their ends once."""

import msgspec
from msgspec.structs import replace

from reqlens.decisions import format1
from reqlens.decisions.records import FORMAT, Action, Anchor, Decision, Origin, Stored, Verdict


class UnusableFile(Exception):
    pass


class _Header(msgspec.Struct):
    format: int


class _Line(Stored, frozen=True, kw_only=True):
    verdict: Verdict
    source: str
    target: str = ""
    tag: str = ""
    supersedes: tuple[str, ...] = ()
    proposed_by: str = ""


class _File(Stored, frozen=True, kw_only=True):
    format: int
    id: str
    author: str
    time: str
    origin: Origin
    undoes: str = ""
    decisions: tuple[_Line, ...] = ()
    artifacts: tuple[Anchor, ...] = ()


def encode(action: Action) -> bytes:
    ends = {end.id: end for d in action.decisions for end in (d.source, d.target) if end}
    lines = tuple(
        _Line(
            verdict=d.verdict,
            source=d.source.id,
            target=d.target.id if d.target else "",
            tag=d.tag,
            supersedes=d.supersedes,
            proposed_by=d.proposed_by,
        )
        for d in action.decisions
    )
    file = _File(
        format=FORMAT, id=action.id, author=action.author, time=action.time, origin=action.origin,
        undoes=action.undoes, decisions=lines,
        artifacts=tuple(replace(ends[id_], text=()) for id_ in sorted(ends)),
    )  # fmt: skip
    entries = (
        b'  "%b": %b' % (k.encode(), _laid_out(v)) for k, v in msgspec.to_builtins(file).items()
    )
    return b"{\n%b\n}\n" % b",\n".join(entries)


def decode(text: str) -> Action:
    """Reads every released format."""
    version = msgspec.json.decode(text, type=_Header).format
    if version > FORMAT:
        raise UnusableFile(f"a newer reqlens wrote it in format {version}; upgrade to read it")
    if version < FORMAT:
        return format1.decode(text)
    file = msgspec.json.decode(text, type=_File)
    ends = {anchor.id: anchor for anchor in file.artifacts}
    try:
        decisions = tuple(
            Decision(
                verdict=x.verdict,
                source=ends[x.source],
                target=ends[x.target] if x.target else None,
                tag=x.tag,
                supersedes=x.supersedes,
                proposed_by=x.proposed_by,
            )
            for x in file.decisions
        )
    except KeyError as error:
        raise UnusableFile(f"it is damaged (it does not describe {error})") from error
    return Action(
        format=file.format, id=file.id, author=file.author, time=file.time, origin=file.origin,
        undoes=file.undoes, decisions=decisions,
    )  # fmt: skip


def _laid_out(value: object) -> bytes:
    if isinstance(value, tuple | list):
        return b"[\n%b\n  ]" % b",\n".join(b"    " + _on_one_line(entry) for entry in value)
    return _on_one_line(value)


def _on_one_line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)
