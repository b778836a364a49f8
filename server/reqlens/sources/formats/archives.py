import io
import zipfile
import zlib
from collections.abc import Iterator

from reqlens import limits
from reqlens.sources.reading import Unreadable


def members(data: bytes, suffix: str) -> Iterator[bytes]:
    """The files in a zip whose names end in `suffix`. Refuses a zip bomb before unpacking."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            wanted = [m for m in archive.infolist() if m.filename.lower().endswith(suffix)]
            if sum(member.file_size for member in wanted) > limits.UNZIPPED_BYTES:
                limit = limits.UNZIPPED_BYTES // limits.MEGABYTE
                raise Unreadable(f"it unpacks to more than {limit} MB")
            for member in wanted:
                with archive.open(member) as stream:
                    # The stated size may be a lie; asking for no more keeps it a bound.
                    yield stream.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise Unreadable(f"it is not a readable zip file ({error})") from error
