"""Cutting a prompt into passages: its sentences, each with the headings that it stands under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, takewhile

from studio.core.errors import HoldfastError
from studio.prompts import leads
from studio.prompts.blocks import UNMARKED, blocks
from studio.prompts.cleaning import cleaned
from studio.prompts.instructions import CONDITION, instructs
from studio.prompts.leads import Lead, LeadKind
from studio.prompts.outline import Node, introduces, outline
from studio.scoring.suggestion.quotes import QUOTE, Quotes
from studio.scoring.suggestion.vocabulary import COMMAND, PERSON, REPLY_NOUN, holds, opens, whole

LONGEST_PROMPT = 100_000

_ABBREVIATION = (
    r"(?:\b(?:i\.e|e\.g|etc|vs|mrs?|ms|dr|st|max|approx|p\.p|p|z\. ?b|z|bzw|ca)|\(\d|; \d)\.$"
)
_LABEL = r"(?P<label>/?[^\W\d][\w'/&-]*(?: [\w'/&-]+){0,4}): (?=\S)"
_SPEAKER = rf"(?:{PERSON}|assistant|agent|bot|ai|you|q|a|input|good|bad): "
_RESUMING = (
    r"(?:\w+[:,] )?(?:never|always)\b|.*\b(?:you (?:must|should) (?:not|never|always)|the user"
    rf"|(?:your|every|any) {REPLY_NOUN})\b|do not (?:reveal|share|use|mention|disclose)\b"
)
_COUNTER = r"(?:(?:step|phase|stage) )?\d{1,2}(?:\.\d{1,2})*[.):]? (?:[-–—] )?(?=[^\W\d])"
_LONGEST_LEAD, _LONGEST_LIST = 300, 3000


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """With its quotations masked."""
    cites: tuple[str, ...]
    """As the prompt has it: one sentence, or a lead-in and each of the items that finish it."""
    leads: tuple[Lead, ...] = ()
    """The outermost first."""
    line: int = 0
    """The same for the sentences of one paragraph or list item."""
    listed: bool = False
    step: bool = False
    """It is in a numbered procedure."""
    example: bool = False


@dataclass(frozen=True, slots=True)
class Passages:
    all: tuple[Passage, ...]
    quotes: Quotes
    lines: str
    """The whole prompt without markup or wrapping, and with its quotations masked."""


@lru_cache(maxsize=2)
def passages(prompt: str) -> Passages:
    if len(prompt) > LONGEST_PROMPT:
        raise HoldfastError(
            f"The prompt has {len(prompt):,} characters, and rules can be suggested for up to "
            f"{LONGEST_PROMPT:,}. Paste only the part that holds the rules."
        )
    quotes = Quotes()
    masked = [replace(each, text=quotes.mask(each.text)) for each in blocks(cleaned(prompt))]
    top = outline(masked)
    found = _Cutter(quotes, list(_titles(top))).cut(top, Passage("", ()))
    return Passages(tuple(found), quotes, "\n".join(each.text for each in masked))


def _titles(nodes: Sequence[Node]) -> Iterator[Node]:
    """The opening headings that are over nothing or everything, or that read like a name."""
    headings = [node for node in nodes if node.block.kind == "heading"]
    # A line or two may stand before the one heading under which all the others are.
    if len(headings) == 1 and headings[0] is not nodes[0] and headings[0].block.depth == 1:
        yield from (h for h in headings if any(c.block.kind == "heading" for c in h.children))
    for at, node in enumerate(nodes):
        block, rest = node.block, nodes[at + 1 :]
        if block.kind not in ("heading", "opening"):
            return
        alone = all(each.block.kind == "text" or each.block.depth > block.depth for each in rest)
        named = block.depth in (1, UNMARKED) and len(block.text.split()) > 2
        if block.kind == "heading" and (alone or named or not node.children):
            yield node
            # A lone "## Refunds" under a title is still about refunds.
            if node.children and node.children[0].block.depth in (1, block.depth):
                yield from _titles(node.children)
        if node.children:
            return


class _Cutter:
    def __init__(self, quotes: Quotes, titles: Sequence[Node]) -> None:
        self._quotes, self._titles = quotes, set(map(id, titles))
        self._lines = count()

    def cut(
        self, nodes: Sequence[Node], place: Passage, *, open_end: bool = False
    ) -> Iterator[Passage]:
        """`open_end` is for examples that nothing closes, after which instructions may go on."""
        quoted = bool(nodes) and _is_shown(nodes[0])
        for node in nodes:
            block = node.block
            resumes = opens(_RESUMING, block.text) or (quoted and opens(_LABEL, block.text))
            if open_end and resumes and not opens(_SPEAKER, block.text):
                place, open_end = replace(place, leads=place.leads[:-1], example=False), False
            here = replace(place, line=next(self._lines), listed=bool(block.depth))
            if block.kind == "code":
                yield self._passage(replace(here, example=True), block.text)
            elif block.kind == "text":
                ordered = any(lead.orders_steps for lead in place.leads[-2:])
                step = place.step or (block.item == "number" and ordered)
                yield from self._text(node, replace(here, step=step))
            else:
                yield from self._section(node, replace(here, listed=False))

    def _section(self, node: Node, place: Passage) -> Iterator[Passage]:
        text, counter = node.block.text, opens(_COUNTER, node.block.text)
        text = text[counter.end() :] if counter else text
        lead = leads.heading(text[:_LONGEST_LEAD], title=id(node) in self._titles)
        in_order = counter and any(each.names_sequence for each in place.leads)
        place = replace(place, step=place.step or bool(in_order) or lead.names_moment)
        commands = opens(r"(?:never|always|do not|don't|you must)\b", text) or not node.children
        if lead.kind not in (LeadKind.BAN, LeadKind.STEM) and commands and instructs(text):
            yield self._passage(place, text)
            lead = Lead(lead.text, LeadKind.GENERAL)
        elif not node.children and node.block.depth == UNMARKED:
            yield self._passage(place, text)
        yield from self._under(lead, node, place)

    def _text(self, node: Node, place: Passage) -> Iterator[Passage]:
        text = node.block.text
        if (opens(_SPEAKER, text) and not opens(rf"{_SPEAKER}\W*\{{", text)) or whole(QUOTE, text):
            place = replace(place, example=True)
        while not place.example and (found := opens(_LABEL, text)) and _is_label(found["label"]):
            if opens(COMMAND, text) and whole(QUOTE, text[found.end() :]):
                break
            lead = leads.heading(found["label"])
            place = replace(
                place, leads=(*place.leads, lead), example=lead.kind is LeadKind.EXAMPLE
            )
            text = text[found.end() :]
        said = _sentences(text, self._quotes)
        last = said.pop() if node.children and introduces(node.block) else ""
        for sentence in said:
            yield self._passage(place, sentence)
        if last:
            lead = leads.introduction(last.rstrip(":： ")[-_LONGEST_LEAD:])
            if (
                lead.kind is LeadKind.GENERAL
                and _is_shown(node.children[0])
                and instructs(lead.text)
            ):
                lead = Lead(lead.text, LeadKind.INSTRUCTION)
            if lead.kind is LeadKind.TOPIC and not place.line and not place.listed:
                lead = Lead(lead.text, LeadKind.TITLE)
            step = lead.kind is LeadKind.INSTRUCTION and not last.endswith(":")
            if step or (lead.kind is LeadKind.EXAMPLE and instructs(lead.text)):
                yield self._passage(place, last)
            yield from self._under(lead, node, place)
        elif opens(CONDITION, said[0]) and len(said) == 1:
            yield from self._under(Lead(said[0].rstrip("."), LeadKind.INSTRUCTION), node, place)
        else:
            yield from self.cut(node.children, place)

    def _under(self, lead: Lead, node: Node, place: Passage) -> Iterator[Passage]:
        governed, rest = node.children, []
        if (
            lead.kind in (LeadKind.BAN, LeadKind.STEM)
            and governed
            and (kind := governed[0].block.item)
        ):
            # "Never" goes with its list, and must not turn round whatever follows that.
            governed = list(takewhile(lambda each: each.block.item == kind, governed))
            rest = node.children[len(governed) :]
        if lead.kind is LeadKind.TOPIC and place.step and not place.example:
            # A step whose text is only the words to say.
            script = list(takewhile(_is_shown, governed))
            if script:
                yield self._joined(lead, script, replace(place, line=next(self._lines)))
                governed = governed[len(script) :]
        if _finish(lead, governed):
            yield self._joined(lead, governed, place)
        else:
            shows = lead.kind is LeadKind.EXAMPLE and not place.example
            inner = replace(place, leads=(*place.leads, lead), example=place.example or shows)
            closed = node.block.kind == "opening" or all(each.block.item for each in governed)
            yield from self.cut(governed, inner, open_end=shows and not closed)
        yield from self.cut(rest, place)

    def _joined(self, lead: Lead, nodes: Sequence[Node], place: Passage) -> Passage:
        items = [each.block.text for each in nodes]
        joint = " " if any(each.endswith((".", ",", ";")) for each in items[:-1]) else ", "
        cites = tuple(map(self._quotes.unmask, (lead.text, *items)))
        return replace(place, text=f"{lead.text}: {joint.join(items)}", cites=cites)

    def _passage(self, place: Passage, text: str) -> Passage:
        return replace(place, text=text, cites=(self._quotes.unmask(text),))


def _is_shown(node: Node) -> bool:
    """Whether it is only a quotation or a block of code."""
    return bool(whole(QUOTE, node.block.text))


def _is_label(words: str) -> bool:
    """Where "Never use these words:" or "If asked:" is a part of its sentence."""
    if leads.heading(words).kind in (LeadKind.CONDITION, LeadKind.BAN, LeadKind.STEM):
        return False
    named = len(words.split()) < 3 or all(w[0].isupper() or len(w) < 4 for w in words.split())
    if opens(r"(?:never|always|do not|don't|you|say|reply|respond|answer|ask|use|end)\b", words):
        return False
    return named or not (instructs(words) or holds(r"\b(?:is|are)\b", words))


def _finish(lead: Lead, items: Sequence[Node]) -> bool:
    """Whether the items are the rest of the lead's sentence, and no rules of their own."""
    words = lead.kind is LeadKind.BAN and holds(r"\b(?:words|phrases|terms)\b", lead.text)
    says = lead.kind is LeadKind.CONDITION and (instructs(lead.text) or all(map(_is_shown, items)))
    asks = lead.kind is LeadKind.INSTRUCTION or says
    if not (items and (words or asks)) or any(each.children for each in items):
        return False
    texts = [each.block.text for each in items]
    commands = (
        len(each.split()) > 2 and (opens(COMMAND, each) or instructs(each)) for each in texts
    )
    return sum(map(len, texts)) <= _LONGEST_LIST and sum(map(bool, commands)) * 2 < len(texts)


def _sentences(line: str, quotes: Quotes) -> list[str]:
    sentences: list[str] = []
    start = 0
    for gap in re.finditer(rf"(?:[.!?।؟]\)?|({QUOTE})|P\.P\.S) (?=\S)|[。！？] ?(?=[^\s」])", line):
        text, following = line[start : gap.end()].rstrip(), line[gap.end()]
        if gap[1] or gap[0] == "P.P.S ":
            closed = not gap[1] or quotes.inside(gap[1]).endswith((".", "!", "?"))
            ends = closed and following.isupper()
        else:
            signed = text.endswith("P.S.") and not following.isupper()
            listing = text.endswith("etc.") and following.isupper()
            ends = listing or (not signed and not holds(_ABBREVIATION, text[-12:]))
        if ends:
            sentences.append(text)
            start = gap.end()
    return [*sentences, line[start:]]
