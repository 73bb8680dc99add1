"""A reply without links."""

import re

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Params, Span, Verdict, scorer
from studio.scoring.phrases import UNSPACED

from ._markdown import LINK
from ._reading import Text

_REST = rf"[^\s<>\"“”`*\[\]()，。{UNSPACED}]"
# Only endings that are seldom a file's suffix or the first word of the next sentence.
_ENDINGS = "com|org|net|edu|gov|io|ai|co|app|dev|info|biz|ly|uk|de|fr|eu|ca|au|cn|jp|nl|ru|tv|gg"
_HINT = re.compile(rf"\.(?:{_ENDINGS})")
_ADDRESS = re.compile(
    rf"(?i:(?:https?|ftp)://|(?<![a-z0-9])www\.){_REST}++"
    rf"|(?<![A-Za-z0-9@./-])(?:[A-Za-z0-9-]{{1,63}}+\.){{1,8}}(?:{_ENDINGS})"
    rf"(?![A-Za-z0-9@(-]|\.[a-z])(?:/{_REST}*+)?"
)
_HOST = re.compile(r"(?:[a-z]+://)?(?:[^/?#@]*@)?(?:www\.)?([^/?#:]*)")


class NoLinks(Params):
    allowed: list[Text] = Field(
        [], title="Sites that are allowed", description="Such as example.com, with its subdomains."
    )

    def describe(self) -> str:
        return (
            f"no links other than to {listed(self.allowed, 'or')}" if self.allowed else "no links"
        )


@scorer("no_links", title="No links", cut_off="counts")
def no_links(reply: str, params: NoLinks, context: Context) -> Verdict:
    """The reply has no web address or markdown link, other than to sites that are allowed."""
    allowed = tuple(f".{_host(site)}" for site in params.allowed)
    spans = [s for s in _links(reply) if not f".{_host(reply[slice(*s)])}".endswith(allowed)]
    if not spans:
        return Verdict(True, "No other links" if allowed else "No links")
    return Verdict(False, f"Links to {listed([reply[slice(*span)] for span in spans])}", spans)


def _links(reply: str) -> list[Span]:
    ends = {}
    if "://" in reply or "www." in reply.lower() or _HINT.search(reply):
        for found in _ADDRESS.finditer(reply):
            ends[found.start()] = found.start() + len(found[0].rstrip(".,;:!?'_"))
    if "](" in reply:
        ends |= dict(
            m.span("target") for m in LINK.finditer(reply) if set(m["target"]) & set("./#")
        )
    return sorted(ends.items())


def _host(address: str) -> str:
    found = _HOST.match(address.strip().lower())
    return found[1] if found else ""
