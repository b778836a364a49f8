"""The faults that a project had when it adopted the gate, and that do not fail it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import msgspec

from reqlens.config import DATA_FOLDER
from reqlens.decisions import format1
from reqlens.errors import ReqlensError
from reqlens.text.decoding import decode
from reqlens.trace.fault import Fault
from reqlens.trace.faults import stale_subject
from reqlens.trace.link import Link
from reqlens.trace.snapshot import Snapshot
from reqlens.writing import replace_file

PATH = f"{DATA_FOLDER}/baseline.json"
_FORMAT = 2


class _Baseline(msgspec.Struct):
    format: int
    faults: list[str]


def key_of(fault: Fault) -> str:
    return f"{fault.rule} {fault.subject}"


def save(root: Path, faults: Sequence[Fault]) -> None:
    if (root / DATA_FOLDER).is_symlink():
        raise ReqlensError(f"{PATH} was not written: {DATA_FOLDER} is a symbolic link.")
    data = msgspec.json.encode(_Baseline(_FORMAT, sorted(map(key_of, faults))))
    replace_file(root / PATH, msgspec.json.format(data, indent=2) + b"\n")


def with_another_id(text: str, old: str, new: str) -> str:
    """The baseline's text. A clause's id follows that of its item."""
    return re.sub(rf'(?<= ){re.escape(old)}(?=(?:\.\d+)?[ "@])', lambda _: new, text)


def new_faults(snapshot: Snapshot, faults: Sequence[Fault]) -> tuple[list[Fault], int]:
    """Those not in the baseline, and how many of its entries excuse nothing any more.

    One entry excuses one fault, so a repeat of an old one is new.
    """
    root = snapshot.contents.root
    try:
        baseline = msgspec.json.decode(decode((root / PATH).read_bytes()), type=_Baseline)
    except FileNotFoundError, NotADirectoryError:
        return list(faults), 0
    except (OSError, msgspec.DecodeError) as error:
        raise ReqlensError(f"{PATH} cannot be read: {error}") from error
    if baseline.format > _FORMAT:
        raise ReqlensError(f"A newer reqlens wrote {PATH}; upgrade to read it.")
    excuses = Counter(baseline.faults)
    new = []
    for fault in faults:
        keys = [
            key_of(fault),
            *(_keys_in_format_1(fault, snapshot) if baseline.format == 1 else ()),
        ]
        if key := next((key for key in keys if excuses[key]), None):
            excuses[key] -= 1
        else:
            new.append(fault)
    return new, excuses.total()


def _keys_in_format_1(fault: Fault, snapshot: Snapshot) -> list[str]:
    """A stale link's entry holds the fingerprints of its ends."""
    if fault.rule != "stale" or not isinstance(link := fault.cause, Link):
        return []
    ends = link.source, link.target
    options = (format1.fingerprints(end, snapshot.catalog.files[end.path]) for end in ends)
    return [f"stale {stale_subject(link, *both)}" for both in product(*options)]
