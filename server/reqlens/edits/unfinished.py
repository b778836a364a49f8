"""Code with a bracket that has just been opened. A parser loses the functions after it."""

from reqlens.edits.buffer import Buffer
from reqlens.model import Shape


def stand_in(draft: Buffer, earlier: Buffer) -> str | None:
    """The earlier text, with its lines where the draft has them. None if the draft can be read."""
    had = {a.id for a in earlier.file.artifacts if a.shape in (Shape.CLASS, Shape.FUNCTION)}
    if _open_brackets(draft.text) == _open_brackets(earlier.text):
        return None
    if had <= {artifact.id for artifact in draft.file.artifacts}:
        return None
    old, new = earlier.lines, draft.lines
    changed = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old)
    )
    return "\n".join([*old[:changed], *[""] * (len(new) - len(old)), *old[changed:]])


def _open_brackets(text: str) -> list[int]:
    return [text.count(opening) - text.count(closing) for opening, closing in ("()", "[]", "{}")]
