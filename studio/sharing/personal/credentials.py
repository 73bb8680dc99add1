"""Passwords, codes and keys, as people type them into a chat."""

import re
from collections.abc import Iterator

from studio.core.score import Span

_KEY = re.compile(
    r"(?<![\w-])(?:"
    r"(?:sk|pk|rk)[-_](?=[\w-]{0,200}\d)[\w-]{12,}+"
    r"|(?:gh[pousr]|github_pat|hf|gsk|npm|shpat|whsec)_\w{16,}+"
    r"|(?:glpat|xox[a-z]|xai|pplx)-[\w-]{10,}+"
    r"|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}+"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
    r"|(?=[A-Za-z]{0,40}\d)(?=[a-z\d]{0,40}[A-Z])(?=[A-Z\d]{0,40}[a-z])[A-Za-z\d]{28,}+"
    r"|(?=[a-f]{0,31}\d)[a-f\d]{32,}+"
    r")|-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*+",
    re.ASCII,
)
_IN_PLACE = re.compile(
    r"(?i)://[^\s/:@]{1,100}+:([^\s/@]{1,200}+)@"
    r"|[?&](?:\w{1,20}_)?(?:token|key|apikey|secret|password|pwd|sig|signature)=([^\s&\"')]{4,}+)"
    r"|\b(?:bearer|authorization: basic) ((?=[\w.~+/-]{0,60}[\d=])[\w.~+/=-]{8,}+)"
)
_CUE = (
    r"(?:(?<![a-z])(?:pass ?(?:word|code|phrase)|passwd|pwd?|pass(?= ?[:=])|pin|otp|cv[vc]2?|2fa"
    r"|(?:security|verification|access|recovery|backup|login|one[ -]time) (?:code|answer)"
    r"|(?:api|secret|access|private|licen[cs]e)[ _-]?key|(?:api|access|auth)[ _-]?token"
    r"|(?:token|secret)(?=\"? ?[:=]| is )|maiden name|passwort|kennwort|mot de passe"
    r"|contrase[nñ]a|senha|wachtwoord|пароль)(?![a-z])|密码|验证码|パスワード|비밀번호)"
)
_ASKS = re.compile(_CUE, re.IGNORECASE)
_AFTER_CUE = re.compile(r"(?i)(?:[^\S\n]*+\S{1,200}+){1,8}|\s++\S{1,200}+")
_WRAPPING = "\"'`“”‘’*()[]{}<>,.;:=：。，"
_LINK = re.compile(r"(?i)is|was|ist|lautet|est|es|é|to")
_LEAD = re.compile(r"[\"'*`]{0,3}[:=：是为は]++")
_QUOTED = re.compile(r"[\"'`“‘]([^\"'`”’\n]{3,80}+)[\"'`”’]")
_NOT_A_SECRET = re.compile(
    r"(?i)\d{1,3}(?:[-–+]\w*|st|nd|rd|th|[a-z]{1,4})|https?://.*|\w+[’'/]\w{1,8}|[\d:/-]+[:/]\d+"
)
# What people say of a password where they do not give it.
_PREDICATE = re.compile(
    r"(?i)\w+(?:ed|ing|ly|ble|ive|ure|ent|ial|ary)|not|now|too|wrong|(?:in)?correct|(?:in)?valid"
    r"|weak|strong|safe|private|secret|fine|good|okay|right|short|long|reset|lost|gone|stolen"
    r"|forgotten|hidden|unknown|unique|ready|sent|yours|mine|here|there|this|that|what|blank|empty"
    r"|case-sensitive|null|none|true|false|string|work|continue|proceed|anyone|login|again|same"
)


def find(text: str) -> Iterator[Span]:
    for found in _KEY.finditer(text):
        yield found.span()
    for found in _IN_PLACE.finditer(text):
        yield found.span(found.lastindex or 0)
    for cue in _ASKS.finditer(text):
        yield from _given(text, cue.end())


def in_answer(question: str, answer: str) -> list[str]:
    """The words of a short message that answer a request for a password or a code."""
    words = [each.strip(_WRAPPING) for each in answer[:400].split()]
    if len(words) > 8 or not _ASKS.search(question):
        return []
    return list(filter(_looks_secret, words))


def _given(text: str, start: int) -> Iterator[Span]:
    """The value that follows a word such as "password", within its sentence."""
    lead = _LEAD.match(text, start)
    start, linked = (lead.end() if lead else start), lead is not None
    rest = _AFTER_CUE.match(text, start, start + 400)
    words = list(re.finditer(r"[^\s，。]+", rest[0])) if rest else []
    for word in words:
        left = start + word.start()
        if linked and (quoted := _QUOTED.match(text, left)):
            yield from [] if _PREDICATE.fullmatch(quoted[1]) else [quoted.span(1)]
            return
        bare = word[0].strip(_WRAPPING)
        ends = word is words[-1] or word[0][-1] in ".,;!?"
        plain = bare.rstrip("!?")
        named = linked and ends and len(plain) > 3 and not _PREDICATE.fullmatch(plain)
        if _looks_secret(bare) or (named and plain.isascii() and plain.isalpha()):
            left += word[0].index(bare)
            yield left, left + len(bare)
            return
        if word[0][-1] in ".!?":
            return
        linked = not bare or _LINK.fullmatch(bare) is not None


def _looks_secret(word: str) -> bool:
    core = word.rstrip("!?")
    if len(core) < 3 or _NOT_A_SECRET.fullmatch(core) or not core.isascii():
        return False
    return re.search(r"\d|[a-z][A-Z].*[A-Z]|\w[!@#$%^&*]+\w", core) is not None
