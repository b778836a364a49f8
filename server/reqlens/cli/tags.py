"""`reqlens tags`."""

import difflib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from reqlens.cli import console
from reqlens.errors import ReqlensError
from reqlens.features import prose
from reqlens.model import Artifact, Kind

if TYPE_CHECKING:
    from reqlens.features.results import Edit
    from reqlens.tags.tagger import Tagger, TagSuggestion
    from reqlens.workspace import Workspace

_ITEMS_TO_EXPLAIN = 200
_BELONGS_FROM = 0.2


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="Tags per item.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The least strength, from 0 to 1.")
@click.option("--preview", is_flag=True, help="Show what --write would change.")
@click.option("--write", is_flag=True, help="Add the tags above the threshold to the files.")
@click.option("--yes", is_flag=True, help="With --write, do not ask first.")
@click.option("--tag", metavar="TAG", help="List the items, tagged or not, that belong to a tag.")
@click.option("--twins", is_flag=True, help="List tags that are spelled in several ways.")
@console.json_option
def tags(
    paths: tuple[str, ...],
    top: int,
    threshold: float | None,
    preview: bool,
    write: bool,
    yes: bool,
    tag: str | None,
    twins: bool,
    as_json: bool,
) -> None:
    """Suggest tags for work items.

    Each PATH is a file, a folder or an item's id. With none, the whole backlog is covered.
    """
    from reqlens.tags.tagger import Tagger

    workspace = console.open_workspace()
    items = _chosen(workspace, paths)
    is_work, contents = items[0].kind is Kind.WORK_ITEM, workspace.snapshot.contents
    settings = contents.config.tags
    settings = settings if threshold is None else replace(settings, threshold=threshold)
    peers = [a for a in contents.catalog.names.items if (a.kind is Kind.WORK_ITEM) is is_work]
    tagger = Tagger(peers, contents.languages[is_work], settings)
    if twins:
        _list_twins(tagger, as_json)
    elif tag:
        _list_members(workspace, tagger, items, tag, threshold, as_json)
    elif write or preview:
        _write(workspace, tagger, items, top, ask=not yes, only_preview=preview)
    else:
        _list_suggestions(workspace, tagger, items, top, threshold or 0, as_json)


def _chosen(workspace: "Workspace", paths: Sequence[str]) -> list[Artifact]:
    from reqlens.features.discovery import explain

    everything = workspace.snapshot.catalog.names.items
    found = [] if paths else [item for item in everything if item.kind is Kind.WORK_ITEM]
    for typed in paths:
        path = console.relative_path(workspace, typed)
        below = [
            a for a in everything if not path or a.path == path or a.path.startswith(f"{path}/")
        ]
        if not below and (workspace.root / path).exists():
            raise ReqlensError(f"{typed} holds no items: {explain(workspace.snapshot, path)}.")
        work = [item for item in below if item.kind is Kind.WORK_ITEM]
        found += work or below or [console.artifact_named(workspace, typed)]
    if not found:
        raise ReqlensError(
            f"No work items were found in {workspace.root}. They are Markdown files in a folder "
            "such as issues/ or tasks/, or a tracker's export. `reqlens list --why FILE` says more."
        )
    return list({item.id: item for item in found}.values())


def _ranked(
    workspace: "Workspace", tagger: "Tagger", items: list[Artifact], top: int
) -> "list[list[TagSuggestion]]":
    found = []
    with console.progress_bar("Ranking", steps_worth_a_bar=2000) as progress:
        for suggestions in tagger.suggest_many(items, workspace.snapshot.matrix.dismissed, top):
            found.append(suggestions)
            progress(len(found), len(items))
    return found


def _list_suggestions(
    workspace: "Workspace",
    tagger: "Tagger",
    items: list[Artifact],
    top: int,
    least: float,
    as_json: bool,
) -> None:
    from reqlens.features.listing import artifact_json

    dismissed = workspace.snapshot.matrix.dismissed
    if len(items) <= _ITEMS_TO_EXPLAIN:
        ranked = [tagger.suggest(item, dismissed.get(item.id, ()))[:top] for item in items]
    else:
        ranked = _ranked(workspace, tagger, items, top)
    rows = []
    for item, found in zip(items, ranked, strict=True):
        new = tagger.new_tags(item, top - len(found)) if len(found) < top and not least else []
        rows.append((item, [tag for tag in found if (tag.strength or 0) >= least] + new))

    def strength(tag: "TagSuggestion") -> str:
        return "new" if tag.is_new else prose.percent(tag.strength)

    if as_json:
        console.print_json(
            [artifact_json(item) | {"suggestions": list(map(_json, found))} for item, found in rows]
        )
    elif len(rows) == 1:
        console.say(rows[0][0].caption)
        console.print_table(
            ("Tag", "Strength", "Words behind it"),
            ((t.name, strength(t), ", ".join(t.words)) for t in rows[0][1]),
        )
    else:
        console.print_table(
            ("Item", "Title", "Has", "Suggested"),
            (
                (
                    item.id,
                    item.title,
                    ", ".join(t.name for t in item.tags),
                    ", ".join(f"{t.name} {strength(t)}" for t in found),
                )
                for item, found in rows
                if found
            ),
        )


def _json(tag: "TagSuggestion") -> dict[str, object]:
    strength = tag.strength and round(tag.strength, 4)
    return {"tag": tag.name, "strength": strength, "words": tag.words, "new": tag.is_new}


def _list_members(
    workspace: "Workspace",
    tagger: "Tagger",
    items: list[Artifact],
    tag: str,
    least: float | None,
    as_json: bool,
) -> None:
    from reqlens.features.listing import artifact_json
    from reqlens.index.names import closest

    wanted, name = {item.id for item in items}, tagger.history.spellings.commonest(tag)
    if name not in tagger.history.names:
        similar = closest(tag, tagger.history.names)
        raise ReqlensError(
            f"No item has the tag {tag!r}." + "".join(f" Did you mean {x}?" for x in similar[:1])
        )
    ranked = zip(items, _ranked(workspace, tagger, items, 50), strict=True)
    likely = [(item, t.strength or 0) for item, found in ranked for t in found if t.name == name]
    likely.sort(key=lambda entry: -entry[1])
    rows = [(item, 1.0, True) for item in tagger.members(name) if item.id in wanted]
    rows += [
        (item, p, False) for item, p in likely if p >= (_BELONGS_FROM if least is None else least)
    ]
    if as_json:
        console.print_json(
            [artifact_json(a) | {"strength": p, "tagged": has} for a, p, has in rows]
        )
    else:
        console.print_table(
            ("Item", "Membership", "Title"),
            ((a.id, "tagged" if has else prose.percent(p), a.title) for a, p, has in rows),
        )
        console.note(f"Words that define {name}: {', '.join(tagger.defining_words(name))}")


def _list_twins(tagger: "Tagger", as_json: bool) -> None:
    spellings = tagger.history.spellings
    if as_json:
        console.print_json(
            [{name: spellings.uses[name] for name in names} for names in spellings.twins()]
        )
    elif spellings.twins():
        counted = (
            [f"{name} ({spellings.uses[name]})" for name in names] for names in spellings.twins()
        )
        console.print_table(
            ("Usual spelling", "Also written"), ((x[0], ", ".join(x[1:])) for x in counted)
        )
    else:
        console.say("No tag is spelled in two ways.")


def _write(
    workspace: "Workspace",
    tagger: "Tagger",
    items: list[Artifact],
    top: int,
    *,
    ask: bool,
    only_preview: bool,
) -> None:
    from reqlens.features import saving, tagging
    from reqlens.features.view import View

    snapshot = workspace.snapshot
    edits: dict[str, list[Edit]] = {}
    texts: dict[str, str] = {}
    is_any_confident = False
    for item, found in zip(items, _ranked(workspace, tagger, items, top), strict=True):
        dismissed = snapshot.matrix.dismissed.get(item.id, ())
        if names := [tag.name for tag in tagger.confident(found, dismissed)]:
            is_any_confident = True
            try:
                buffer = saving.buffer_from_disk(snapshot.contents, item.path)
                edit = tagging.addition(View(snapshot), buffer, item, names)
            except ReqlensError as error:
                console.note(str(error))
                continue
            edits.setdefault(item.path, []).append(edit)
            texts[item.path] = buffer.text
    for path, text in texts.items():
        old, new = text.split("\n"), saving.edited(text, edits[path]).split("\n")
        console.say("\n".join(difflib.unified_diff(old, new, path, path, n=0, lineterm="")))
    files = prose.counted(len(edits), "file")
    if not is_any_confident:
        console.say(f"No suggestion reaches the threshold of {tagger.settings.threshold:g}.")
    elif not edits:
        console.say("Nothing could be written.")
    elif only_preview or (ask and not _is_confirmed(f"Change {files}?")):
        console.say(f"Nothing was written. `--write --yes` changes {files}.")
    else:
        for path, own_edits in edits.items():
            saving.apply(workspace.root, path, own_edits, texts[path])
        console.say(f"Changed {files}.")


def _is_confirmed(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        return False
