"""Faults as SARIF 2.1.0, which code hosts show on a pull request."""

from collections.abc import Sequence
from urllib.parse import quote

import reqlens
from reqlens.text.fingerprints import text_digest
from reqlens.trace.baseline import key_of
from reqlens.trace.faults import RULES, Fault


def as_sarif(failing: Sequence[Fault], others: Sequence[Fault]) -> dict[str, object]:
    driver = {
        "name": "reqlens",
        "version": reqlens.__version__,
        "rules": [{"id": id_, "shortDescription": {"text": text}} for id_, text in RULES.items()],
    }
    results = [_result(fault, "error") for fault in failing] + [
        _result(f, "warning") for f in others
    ]
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        ],
    }


def _result(fault: Fault, level: str) -> dict[str, object]:
    region = {"startLine": fault.span.line + 1}
    if fault.span.end:
        region |= {"startColumn": fault.span.start + 1, "endColumn": fault.span.end + 1}
    location = {"artifactLocation": {"uri": quote(fault.path)}, "region": region}
    return {
        "ruleId": fault.rule,
        "level": level,
        # In SARIF messages, square brackets make a link.
        "message": {"text": fault.message.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"reqlens/v1": text_digest(key_of(fault))},
    }
