"""Making a prompt that passed through Word, a web page or a JSON string read as plain Markdown."""

import re
import unicodedata

from studio.core.language.text import well_formed

BULLET, NUMBERED = "-", "+"
"""The two list markers that remain. Any Markdown list nests under them with two spaces."""

_PLAINER = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
)
_ESCAPE = re.compile(r"(`[^`\n]*`)|\\([!-/:-@\[-`{-~])")
_ITEM = re.compile(
    r"(?:(?P<inner>o(?:\t| {2,}))|[-*+–—·→✓✔]\s+|-(?=[^\W\d_])"
    r"|[•▪▫■□●○◦‣⁃➢➤・\uf0a7\uf0b7\uf0d8\uf0fc]\s*"
    r"|(?P<counter>(?i:rule |step )?\(?(?P<number>\d{1,3})(?:\.\d{1,2})*"
    r"(?:[.):]\s+|[.)、](?=[^\W\d_]))|\(?(?:[a-zA-Z]|[ivx]{2,4})[.)]\s+))(?:\[[ xX]\] )?(?=\S)"
)
_OPENING_TAG = re.compile(r"(?m)^[ \t]*(<([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,100})?>)(?=[^\n])")
_CLOSING_TAG = re.compile(r"(?m)(?<=[^\n])(</([A-Za-z][\w-]{0,40})>)[ \t]*$")
_FENCED = re.compile(r"\s*```\w*\n((?:(?!```).)*)```\s*", re.DOTALL)
_TEMPLATE_POST = re.compile(
    r"(?im)^[^\w\s]{1,3}(?:begin|start|end)(?: \w+){0,3} (?:template|format)[^\w\s]{1,3}$"
)
_DEEPEST_INDENT = 40


def cleaned(prompt: str) -> str:
    text = unicodedata.normalize("NFC", well_formed(prompt)).translate(_PLAINER)
    if "\n" not in text.strip() and text.count("\\n") > 1:
        text = text.replace("\\r", "").replace("\\n", "\n").replace("\\t", "\t")
    text = "\n".join(text.splitlines())
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    text = re.sub(r"(?<=[A-Z\d])–(?=[A-Z\d])", "-", text)
    text = _ESCAPE.sub(lambda found: found[1] or found[2], text)
    if len(_TEMPLATE_POST.findall(text)) % 2 == 0:
        text = _TEMPLATE_POST.sub("```", text)
    return _with_plain_lists(_with_tags_apart(text))


def _with_tags_apart(text: str) -> str:
    """A pair of XML tags around whole lines is a section, so each tag gets a line of its own."""
    closed = {found[2] for found in _CLOSING_TAG.finditer(text)}
    closed |= set(re.findall(r"(?m)^</([\w-]+)>", text))
    opened = set(re.findall(r"(?m)^[ \t]*<([\w-]+)[ >]", text))
    text = _OPENING_TAG.sub(lambda tag: f"{tag[1]}\n" if tag[2] in closed else tag[0], text)
    text = _CLOSING_TAG.sub(lambda tag: f"\n{tag[1]}" if tag[2] in opened else tag[0], text)
    # To the parser, a list would otherwise run on past the end of its section.
    return re.sub(r"(?m)^(</[\w-]+>)\n(?=\S)", r"\1\n\n", text)


def _with_plain_lists(text: str) -> str:
    lines, expected, fenced = [""], {1}, False
    for line in text.split("\n"):
        words = line.lstrip()
        indent = min(len(line[: -len(words) or None].expandtabs(4)), _DEEPEST_INDENT)
        fenced ^= words.count("```") % 2 == 1
        item = None if fenced else _ITEM.match(words)
        if item and item["number"]:
            # A wrapped sentence may happen to go on with "60. Then".
            if lines[-1][-1:].isalpha() and int(item["number"]) not in expected:
                item = None
            else:
                expected.add(int(item["number"]) + 1)
        if item:
            indent += 2 * bool(item["inner"])
            words = f"{NUMBERED if item['counter'] else BULLET} {words[item.end() :]}"
        lines.append((" " * indent + words).rstrip())
    return "\n".join(lines[1:])
