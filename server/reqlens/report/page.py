"""The report as one HTML page. Its script puts users' text into the page only as text."""

import base64
import hashlib
import json
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from string import Template

import reqlens
from reqlens import prose
from reqlens.model import Artifact
from reqlens.report.data import Report, place, role_of

_LONGEST_TEXT = 6000


def as_html(report: Report) -> bytes:
    shell, style, script = (
        files("reqlens.report").joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    page = Template(shell).substitute(
        project=escape(report.project),
        commit=escape(report.commit),
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC by reqlens {reqlens.__version__}",
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(_data(report), separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode()


def _data(report: Report) -> dict[str, object]:
    ends = [
        end for link in (*report.links, *report.suggestions) for end in (link.source, link.target)
    ]
    unique = {a.id: a for a in (*(row.requirement for row in report.coverage), *ends)}
    artifacts = sorted(unique.values(), key=place)
    number = {artifact.id: at for at, artifact in enumerate(artifacts)}
    return {
        "artifacts": [_artifact(artifact) for artifact in artifacts],
        "coverage": [
            [number[row.requirement.id], row.implemented, row.tested] for row in report.coverage
        ],
        "links": [
            {
                "source": number[link.source.id],
                "target": number[link.target.id],
                "role": role_of(link),
                "state": link.condition,
                "isReviewed": bool(link.rulings),
                "evidence": link.provenance,
                "changes": [[d.summary, d.lines] for d in link.differences],
            }
            for link in report.links
        ],
        "suggestions": [
            [number[x.source.id], number[x.target.id], x.probability] for x in report.suggestions
        ],
        "leftOut": [[item.label, item.location, why] for item, why in report.left_out],
        "external": [[name, by.label, location] for name, by, location in report.external],
        "notes": report.notes,
        "faults": [[f.rule, f"{f.path}:{f.span.line + 1}", f.message] for f in report.faults],
    }


def _artifact(artifact: Artifact) -> dict[str, object]:
    return {
        "label": artifact.label,
        "kind": artifact.kind,
        "title": "" if artifact.title == artifact.name else artifact.title,
        "location": artifact.location,
        "text": prose.excerpt(artifact, _LONGEST_TEXT),
    }
