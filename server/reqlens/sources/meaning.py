"""What an item says: all of it but its bookkeeping. A change to that turns its links stale."""

import re

from reqlens.model import Artifact
from reqlens.sources.relations import plain_key
from reqlens.text.fingerprints import prose_fingerprint, text_digest

_BOOKKEEPING = re.compile(
    r"""(?:foreign)?(?:[um]?id|issue(?:id|key)|objectnumber|absolutenumber|ordinal|rank|slug)
    | priority|owners?|assignees?|assignedto|reporter|creator|authors?|reviewers?|watchers?|votes
    | (?:foreign)?(?:last)?(?:created|updated|modified|changed|reviewed|approved|resolved|viewed
      |closed)(?:on|at|by|date|thru)?
    | (?:due|start|end)?date|sprint|milestone|iteration(?:path)?|fixversions?|storypoints
    | (?:original|remaining)?estimate|timespent|workratio|statuscategory(?:changed)?
    | project(?:key|name|type|lead|url)|(?:assignee|reporter|creator|watchers)id
    | layout|style|collapse|hide|sidebar(?:position|label)""",
    re.VERBOSE,
)
_STATUS_KEY = re.compile(r"(?:review|workflow|req(?:uirement)?|object)?(?:status|state)|resolution")
_WORKFLOW = re.compile(
    r"draft|new|proposed|open|to ?do|in (?:progress|review|work)|reviewed|approved|accepted|active"
    r"|valid|released|implemented|verified|tested|done|fixed|closed|resolved|completed?|unresolved",
    re.IGNORECASE,
)
RETIRED = re.compile(
    r"(?:rejected|deleted|removed|super[sc]eded|replaced|archived|obsoleted?|deprecated|withdrawn"
    r"|retired|cancell?ed|dropped|abandoned|discarded|invalid|duplicate|won'?t[ _-]?(?:do|fix)"
    r"|not[ _]planned|abgelehnt|verworfen|gelöscht|entfallen)(?: (?:by|in|on|of)\b.*| ?\(.*)?",
    re.IGNORECASE,
)
_STATUS_LINE = re.compile(r"^[*_]{0,2}status[*_]{0,2}:[*_]{0,2} *(.*?)[ *_\\]*$", re.I | re.M)
_TYPE_KEYS = frozenset({"type", "issuetype", "workitemtype", "objecttype", "artifacttype"})
_REPORTED_KEYS = frozenset({"priority", "owner", "assignee"})
_DECORATION = re.compile(r"^[\W_]+|[\s*_`.\\\]]+$")


def add_field(artifact: Artifact, label: str, value: str) -> None:
    key, value = plain_key(label), value.strip()
    if is_status(key, value):
        is_telling = RETIRED.fullmatch(plain(value)) or key != "resolution"
        artifact.status = (
            plain(value) if is_telling and not is_retired(artifact) else artifact.status
        )
    elif value and not is_bookkeeping(key):
        artifact.type = artifact.type or (value if key in _TYPE_KEYS else "")
        artifact.fields += ((label.strip(), value),)
    elif value and key in _REPORTED_KEYS:
        artifact.bookkeeping += ((label.strip(), value),)


def is_bookkeeping(key: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(key))


def is_status(key: str, value: str) -> bool:
    """`Status: 503` and `State: idle` say what the product does."""
    if not _STATUS_KEY.fullmatch(key):
        return False
    if _is_known_status(value):
        return True
    return key.endswith("status") and len(value.split()) <= 3 and not re.search(r"\d", value)


def is_retired(artifact: Artifact) -> bool:
    return bool(RETIRED.fullmatch(artifact.status))


def is_proposed(artifact: Artifact) -> bool:
    return artifact.status.lower() in ("draft", "new", "proposed", "in review")


def plain(value: str) -> str:
    return _DECORATION.sub("", value)


def settle(artifact: Artifact) -> None:
    """Finds a status that the item's reader left in its text, and sets its fingerprint."""

    def taken(line: re.Match[str]) -> str:
        if not _is_known_status(line[1]):
            return line[0]
        artifact.status = artifact.status or plain(line[1])
        return ""

    text = _STATUS_LINE.sub(taken, artifact.text) if "tatus" in artifact.text else artifact.text
    fingerprint = prose_fingerprint(f"{artifact.title}\n\n{text}")
    stated = sorted(
        f"{plain_key(name)} {prose_fingerprint(text)}" for name, text in artifact.fields
    )
    artifact.fingerprint = text_digest(f"{fingerprint}{stated}") if stated else fingerprint


def _is_known_status(value: str) -> bool:
    return bool(_WORKFLOW.fullmatch(plain(value)) or RETIRED.fullmatch(plain(value)))
