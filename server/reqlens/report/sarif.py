"""Faults as SARIF 2.1.0, which code hosts show on a pull request."""

from collections.abc import Sequence
from urllib.parse import quote

import reqlens
from reqlens.text.fingerprints import text_digest
from reqlens.trace.baseline import key_of
from reqlens.trace.fault import RULES, Fault

_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def as_sarif(
    failing: Sequence[Fault], others: Sequence[Fault], notes: Sequence[str], prefix: str
) -> dict[str, object]:
    """`prefix` leads from the repository's root, where SARIF's paths start, to the workspace."""
    driver = {
        "name": "reqlens",
        "version": reqlens.__version__,
        "rules": [
            {
                "id": id_,
                "shortDescription": {"text": rule.fault},
                "fullDescription": {"text": f"{rule.fault} {rule.cure}"},
                "help": {"text": rule.cure},
            }
            for id_, rule in RULES.items()
        ],
    }
    results = [_result(fault, "error", prefix) for fault in failing]
    results += [_result(fault, "warning", prefix) for fault in others]
    notifications = [{"level": "warning", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, square brackets make a link and braces a placeholder."""
    return {"text": text.translate(_ESCAPES)}


def _result(fault: Fault, level: str, prefix: str) -> dict[str, object]:
    region = {"startLine": fault.span.line + 1}
    if fault.span.end:
        region |= {"startColumn": fault.span.start + 1, "endColumn": fault.span.end + 1}
    location = {"artifactLocation": {"uri": quote(prefix + fault.path)}, "region": region}
    return {
        "ruleId": fault.rule,
        "level": level,
        "message": _message(fault.message),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"reqlens/v1": text_digest(key_of(fault))},
    }
