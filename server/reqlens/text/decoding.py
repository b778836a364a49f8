from charset_normalizer import from_bytes


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` for every line end."""
    # The first of these that decodes wins: judging by how messy the text looks garbles code.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    found = from_bytes(
        data, cp_isolation=encodings, steps=1, chunk_size=1, threshold=9, preemptive_behaviour=False
    )
    return unify_line_ends(str(found.best()))


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
