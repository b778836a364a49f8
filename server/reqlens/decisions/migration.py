"""Reads a decision file of any released format as today's records. No file is rewritten."""

import msgspec

from reqlens.decisions.records import FORMAT, Action, Decision, Origin, Stored, Verdict


class NewerFormat(Exception):
    pass


class _Header(msgspec.Struct):
    format: int


class _Action1(Stored, frozen=True, kw_only=True):
    id: str
    author: str
    time: str
    decisions: tuple[Decision, ...] = ()
    undoes: str = ""


def decode(text: str) -> Action:
    version = msgspec.json.decode(text, type=_Header).format
    if version > FORMAT:
        raise NewerFormat(f"a newer reqlens wrote it in format {version}; upgrade to read it")
    if version == FORMAT:
        return msgspec.json.decode(text, type=Action)
    old = msgspec.json.decode(text, type=_Action1)
    return Action(format=version, origin=_origin_of(old), **msgspec.structs.asdict(old))


def _origin_of(action: _Action1) -> Origin:
    """Format 1 does not say. Only an import could make several new links at once."""
    new = [d for d in action.decisions if d.verdict is Verdict.ACCEPTED and not d.supersedes]
    if not new or len(action.decisions) == 1:
        return Origin.REVIEW
    has_rejection = any(d.verdict is Verdict.REJECTED for d in action.decisions)
    return Origin.IMPORTED_ANSWERS if has_rejection else Origin.IMPORT
