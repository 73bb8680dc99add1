"""Reading a system prompt from the kinds of file in which people keep one."""

import io
import re
import zipfile
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.datasets.files.encoding import whole_text
from studio.datasets.files.source import Source
from studio.prompts import configs

LARGEST_FILE = 20_000_000
"""Bytes, also of a Word file's text once it is unpacked."""

_PASTE = "Copy the prompt from it and paste it, or save the prompt as .docx or .txt."
_BY_FIRST_BYTES = {
    b"%PDF": "a PDF",
    b"{\\rtf": "in Rich Text Format",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_BY_SUFFIX = {
    "a table": ".csv .tsv .xls .xlsx .ods",
    "program code or settings, which may hold keys": (
        ".py .ipynb .js .mjs .ts .tsx .java .cs .go .rb .php .sh .env .ini .cfg .conf .properties "
        ".jsonl .jsonc .json5"
    ),
    "a kind of document that Holdfast cannot read": ".pdf .rtf .doc .odt .pages .pptx .gdoc .mht",
}


def read_prompt(path: Path) -> str:
    if path.is_dir():
        raise HoldfastError(f"{path.name} is a folder. A prompt is a file.")
    source = Source.of(path)
    name, suffix, head = source.name, source.suffix or source.name.lower(), source.head(512)
    if source.size > LARGEST_FILE:
        raise HoldfastError(f"{name} is over 20 MB, which is too large for a prompt. {_PASTE}")
    kinds = [kind for start, kind in _BY_FIRST_BYTES.items() if head.startswith(start)]
    if kinds := kinds or [kind for kind, ends in _BY_SUFFIX.items() if suffix in ends.split()]:
        raise HoldfastError(f"{name} is {kinds[0]}. {_PASTE}")
    if suffix == ".docx" or head.startswith(b"PK\x03\x04"):
        prompt = _from_word(source)
    else:
        text = "\n".join(whole_text(source, LARGEST_FILE).splitlines())
        if suffix in (".html", ".htm") or text.lstrip()[:14].lower().startswith(
            ("<!doctype html", "<html")
        ):
            prompt = _from_html(text, name)
        elif suffix in configs.PARSERS:
            prompt = configs.from_config(text, suffix, name)
        else:
            prompt = configs.from_text(text, name)
    return prompt.strip()


def _from_word(source: Source) -> str:
    import mammoth

    with source.open() as stream:
        data = io.BytesIO(stream.read())
    try:
        with zipfile.ZipFile(data) as archive:
            unpacked = sum(
                e.file_size for e in archive.infolist() if e.filename.endswith(("xml", "rels"))
            )
        if unpacked > LARGEST_FILE:
            raise HoldfastError(f"{source.name} holds too much text for a prompt. {_PASTE}")
        page = mammoth.convert_to_html(
            data, style_map="p.Title => h1:fresh", convert_image=lambda _: []
        )
    except HoldfastError:
        raise
    except Exception as error:  # mammoth lets through whatever its zip and XML readers raise.
        raise HoldfastError(f"{source.name} cannot be read as a Word document. {_PASTE}") from error
    return _from_html(page.value, source.name)


def _from_html(page: str, name: str) -> str:
    """As Markdown, so that headings and lists still say what governs what."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False
    )
    try:
        soup = BeautifulSoup(page, "html.parser")
        for unseen in soup.select("head, title, script, style, template, nav, img, svg, [hidden]"):
            unseen.extract()
        markdown: str = converter.convert_soup(soup)
    except RecursionError:
        raise HoldfastError(f"{name} is nested too deeply to read. {_PASTE}") from None
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in markdown.splitlines()))
