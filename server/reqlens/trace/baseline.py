"""The faults that a project had when it adopted the gate, and that do not fail it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from reqlens.config import DATA_FOLDER
from reqlens.errors import ReqlensError
from reqlens.text.decoding import decode
from reqlens.trace.faults import Fault
from reqlens.writing import replace_file

PATH = f"{DATA_FOLDER}/baseline.json"
_FORMAT = 1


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


def new_faults(root: Path, faults: Sequence[Fault]) -> list[Fault]:
    """Those not in the baseline. One entry excuses one fault, so a repeat of an old one is new."""
    try:
        baseline = msgspec.json.decode(decode((root / PATH).read_bytes()), type=_Baseline)
    except (FileNotFoundError, NotADirectoryError):
        return list(faults)
    except (OSError, msgspec.DecodeError) as error:
        raise ReqlensError(f"{PATH} cannot be read: {error}") from error
    if baseline.format > _FORMAT:
        raise ReqlensError(f"A newer reqlens wrote {PATH}; upgrade to read it.")
    excuses = Counter(baseline.faults)
    new = []
    for fault in faults:
        excuses[key_of(fault)] -= 1
        if excuses[key_of(fault)] < 0:
            new.append(fault)
    return new
