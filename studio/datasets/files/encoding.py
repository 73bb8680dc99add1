"""Finding a file's encoding, and reading it as text."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.datasets import limits
from studio.datasets.files.source import Source
from studio.datasets.layout import Unclear

_CHUNK = 1 << 20
_SAMPLE_BYTES = 1 << 24
_SURE_ENOUGH = 0.12
"""Below this, a few accents fit any alphabet, and Western text is the likeliest."""
_HINT = "Name it with --encoding."


def guess_encoding(source: Source) -> str:
    import chardet

    head = source.head(_SAMPLE_BYTES)
    if source.size > len(head):
        head = head[: head.rfind(b"\n") + 1 or None]
    # Plain English lines would outvote the few that show the encoding.
    telling = b"".join(line for line in head.splitlines(keepends=True) if not line.isascii())
    sample = head if b"\0" in head[:4096] else telling or head
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False)
    # Control characters, such as a terminal's colours, are no sign that it is not text.
    if not (name := found["encoding"] or ("" if b"\0" in sample else "cp1252")):
        raise Unclear(f"{source.name} is not text. Save it as CSV, xlsx or JSON.", _HINT)
    if name.startswith("utf"):
        return name.removesuffix("-sig")
    # UTF-8 with one damaged byte would have every accent garbled. Its line is named instead.
    text = sample.decode(errors="replace")
    if 4 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return name if "2022" in name else "utf-8"
    return name if found["confidence"] >= _SURE_ENOUGH else "cp1252"


def _faulty_line(source: Source, encoding: str, progress: Progress) -> int:
    """The line on which the bytes first fail to decode."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with source.open() as stream:
        while True:
            chunk = stream.read(_CHUNK)
            try:
                line += decoder.decode(chunk, final=not chunk).count("\n")
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(encoding, "replace")
                return line + before.count("\n")
            except UnicodeError:
                return line
            if not chunk:
                return line
            progress.check()


def chunks(
    source: Source, encoding: str, progress: Progress, doing: str = "Reading"
) -> Iterator[str]:
    """The text in pieces, without a byte-order mark and with every line ending as a newline."""
    with source.open() as stream:
        try:
            text = io.TextIOWrapper(stream, encoding)
        except (LookupError, ValueError):
            raise Unclear(f"“{encoding}” is not an encoding. Try utf-8 or cp1252.") from None
        try:
            piece = text.read(_CHUNK // 4).lstrip("\ufeff")
            while piece:
                yield piece
                source.report(progress, stream, doing)
                piece = text.read(_CHUNK // 4)
        except UnicodeError:
            line = _faulty_line(source, encoding, progress)
            raise Unclear(
                f"{source.name}, line {line:,}: this is not {encoding} text. The file is damaged "
                "there, or has another encoding.",
                _HINT,
            ) from None


def lines(
    source: Source, encoding: str, progress: Progress, doing: str = "Reading"
) -> Iterator[str]:
    """Each line with its newline. Unlike a file's own lines, none can be without bound."""
    return chain.from_iterable(_whole_lines(source, chunks(source, encoding, progress, doing)))


def _whole_lines(source: Source, pieces: Iterator[str]) -> Iterator[Iterable[str]]:
    rest = ""
    for piece in pieces:
        whole, newline, tail = piece.rpartition("\n")
        if newline:
            yield io.StringIO(rest + whole + newline, newline="\n")
            rest = ""
        rest += tail
        if len(rest) > limits.LINE_CHARACTERS:
            raise HoldfastError(
                f"{source.name} has a line longer than the limit of "
                f"{limits.LINE_CHARACTERS:,} characters."
            )
    if rest:
        yield (rest,)


def whole_text(source: Source, most: int = limits.CELL_CHARACTERS, encoding: str = "") -> str:
    """All of a small file, such as a system prompt."""
    if source.size > most:
        raise HoldfastError(f"{source.name} is over the limit of {most / 1e6:.0f} MB for one text.")
    return "".join(chunks(source, encoding or guess_encoding(source), Progress()))
