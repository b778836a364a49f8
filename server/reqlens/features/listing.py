"""The JSON forms of artifacts and links, and the lists that the command line and server give."""

from collections import Counter
from typing import Any

from reqlens.config import FILE_NAME
from reqlens.decisions.records import Decision
from reqlens.features.view import View
from reqlens.model import Artifact
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

Json = dict[str, Any]


def artifact_json(artifact: Artifact) -> Json:
    return {
        "id": artifact.id,
        "kind": artifact.kind.value,
        "title": artifact.title,
        "path": artifact.path,
        "line": artifact.line + 1,
        "tags": [tag.name for tag in artifact.tags],
    }


def link_json(link: Link) -> Json:
    probability = None if link.probability is None else float(f"{link.probability:.4g}")
    found: Json = {
        "source": artifact_json(link.source),
        "target": artifact_json(link.target),
        "state": link.state.value,
        "probability": probability,
        "stale": link.stale,
    }
    if link.probability is None:
        found["roles"] = sorted(role.value for role in link.roles)
        found["markers"] = [declaration.location for declaration in link.declarations]
        found["decisions"] = [
            {"verdict": r.decision.verdict.value, "author": r.action.author, "time": r.action.time}
            for r in link.rulings
        ]
    return found


def links(view: View, top: int = 0, of: Artifact | None = None) -> list[Link]:
    """Declared and decided links, then guesses, the likeliest first."""
    known = sorted(view.snapshot.matrix, key=lambda x: (x.source.path, x.source.line, x.target.id))
    guesses = view.suggestions.suggested() if view.suggestions else []
    if view.suggestions and top:
        listed = {link.pair for link in guesses}
        likeliest = view.suggestions.likeliest(top)
        likeliest = [link for link in likeliest if of.id in link.pair][:top] if of else likeliest
        guesses += [link for link in likeliest if link.pair not in listed]
    return [link for link in known + guesses if not of or of.id in link.pair]


def provenance(link: Link) -> str:
    """Where the link is declared, and who decided it when."""
    places = [f"declared at {found.location}" for found in link.declarations[:1]]
    return "; ".join([*places, *(ruling.signature for ruling in link.rulings)])


def decision_text(decision: Decision) -> str:
    other = decision.target.id if decision.target else f"the tag {decision.tag}"
    return f"{decision.verdict} {decision.source.id} → {other}"


def status(view: View) -> Json:
    matrix, suggestions = view.snapshot.matrix, view.suggestions
    states = Counter(link.state.value for link in matrix)
    states[State.SUGGESTED.value] = suggestions.count if suggestions else 0
    return {
        "artifacts": view.snapshot.catalog.counts(),
        "links": dict(states),
        "stale": sum(link.stale for link in matrix),
        "dangling": len(matrix.dangling),
        "missing": round(suggestions.missing) if suggestions else 0,
    }


def nothing_found(snapshot: Snapshot) -> str:
    """What was looked for and where, if the workspace has no items."""
    if snapshot.catalog.names.items:
        return ""
    start = f"No requirements, use cases or work items were found in {snapshot.contents.root}."
    if groups := snapshot.config.artifacts:
        patterns = ", ".join(pattern for group in groups for pattern in group.include)
        return f"{start} {FILE_NAME} limits the search to {patterns}."
    return (
        f"{start} reqlens looked outside ignored, test and template folders for Markdown with ids "
        "(## REQ-1: Title) or front matter, text files in folders such as requirements/, "
        "use-cases/ and issues/, and Doorstop, StrictDoc, Sphinx-Needs, OpenFastTrace, ReqIF, CSV "
        f"and xlsx files. `reqlens list --why FILE` explains a file; {FILE_NAME} can name it."
    )
