"""Functions whose whole body says that they are still to be written."""

import re
from collections.abc import Iterator

from reqlens.model import Shape
from reqlens.sources.code.parsed import ParsedSource
from reqlens.sources.code.region import Region

_PLACEHOLDER = re.compile(
    rb"""(?:[:{=]|\bbegin\b)\s*+(?:pragma\b[^;]*+;\s*+)?
    (?:(?:raise|throw|return|panic|\w*\.?fail|fatalError)\b[^;{}\n]*?
      (?i:not[ _]?(?:yet[ _]?)?implemented|unimplemented|ENOSYS)[^;{}\n]*+
    | (?:todo!|unimplemented!|TODO)\([^()]*+\)
    | (?P<empty>(?:pass|\.\.\.)?))[;\s}]*+(?:end\b[\w\ ]*+;)?$""",
    re.VERBOSE,
)
_STILL_TO_WRITE = re.compile(rb"\b(?:TODO|FIXME)\b|(?:\#|//)\s*(?:assert|ASSERT|EXPECT|expect\()")
_SIGNS = (
    *(b"implemented", b"todo", b"fixme", b"enosys"),
    *(lead + word for lead in (b"#", b"# ", b"/", b"/ ") for word in (b"assert", b"expect")),
)
_BODIES = ("block", "compound_statement", "function_body")
_LONGEST_PLACEHOLDER = 600


def regions(source: bytes, code: bytes, parsed: ParsedSource) -> Iterator[Region]:
    for unit in parsed.units if any(map(source.lower().__contains__, _SIGNS)) else ():
        body = max(unit.name_at[1], unit.end - _LONGEST_PLACEHOLDER), unit.end
        found = _PLACEHOLDER.search(code, *body) if unit.shape is Shape.FUNCTION else None
        if found and (found["empty"] is None or _STILL_TO_WRITE.search(source, *found.span())):
            # The statement must be all of the body, and not only the last branch.
            node = parsed.node_at(found.start())
            holder = node.parent if node else None
            while holder and holder.type.endswith(_BODIES):
                holder = holder.parent
            if holder and holder.start_byte <= unit.name_at[0]:
                yield Region(unit.start, unit.end, "its body only says that it is not implemented")
