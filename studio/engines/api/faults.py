"""What a failed request means, whichever provider's wording it comes in."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any

from studio.core.engine import Usage
from studio.core.language.text import well_formed
from studio.engines.api.usage import usage_in


class FaultKind(Enum):
    """The value is the cause by which failures are grouped."""

    KEY = "Key refused"
    CREDIT = "No credit"
    MODEL = "Unknown model"
    ADDRESS = "Wrong address"
    CERTIFICATE = "Untrusted certificate"
    UNREACHABLE = "Server unreachable"
    BUSY = "Rate limited"
    UNAVAILABLE = "Server unavailable"
    SERVER = "Server error"
    TIMEOUT = "Timed out"
    DROPPED = "Connection dropped"
    MALFORMED = "Unreadable answer"
    OVERFLOW = "Too long for the model"
    FILTERED = "Blocked by a content filter"
    REJECTED = "Request rejected"
    OVER_RATE_LIMIT = "Larger than the rate limit"
    OUT_OF_TOKENS = "Token limit reached"
    NO_TOOLS = "Takes no tools"


class Fault(Exception):
    """One attempt that failed. `said` is in the server's words, so it may hold the key."""

    def __init__(
        self, kind: FaultKind, said: str = "", wait: float | None = None, field: str = ""
    ) -> None:
        super().__init__(kind.value)
        self.kind = kind
        self.said = said
        self.wait = wait
        """The seconds that the server asked to be left alone."""
        self.field = field
        """The parameters that the server blames, where it names them apart from its message."""
        self.usage: Usage | None = None

    @property
    def may_be_billed(self) -> bool:
        """A model may have written an answer that never arrived whole."""
        lost = (FaultKind.TIMEOUT, FaultKind.DROPPED, FaultKind.MALFORMED)
        return self.usage is not None or self.kind in lost


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_KEY = _any_of(
    r"invalid.api.key",
    r"api.key (is )?(not valid|invalid|expired)",
    r"(incorrect|valid) api key",
    r"api_key_invalid|authentication_error|organization_restricted",
)
_CREDIT = _any_of(
    r"insufficient.(quota|balance|credit|funds)",
    r"credit balance|billing_(hard_limit|not_active|error)|budget.exceeded|credits are depleted",
    r"reached your specified api usage limits",
)
# Gemini words a minute's limit like an empty account; only the quota's id tells them apart.
_DAILY = re.compile(r'"quotaId": "\w*PerDay|limit: 0\b')
_MODEL = _any_of(
    r"model_not_found|DeploymentNotFound|invalid.model|unknown.model|model_decommissioned",
    r"model.{0,200}(not found|not exist|is not available)|not a valid model|no endpoints found",
    r"^model: |model_not_available|not a chat model",
)
_OVERFLOW = _any_of(
    r"context.(length|window|size|limit)|maximum.model.length|exceed_context",
    r"(prompt|input) is too long|input token count.{0,40}exceeds|too large for model",
    r"reduce the length of the messages|`inputs` tokens \+",
)
_FILTERED = _any_of(r"content.(filter|policy|management|exists risk)|flagged|moderation|guardrail")
_NO_TOOLS = _any_of(
    r"does not support tools|(tool|function)s?( use| calling)?\W+(is|are) not (supported|enabled)",
    r"endpoints found that support tool|enable-auto-tool-choice|tools param requires",
)
_ALLOWANCE = re.compile(r"Limit (\d+), Requested (\d+)")
_RETRY_IN = re.compile(
    r"(?:retry|try again) (?:in|after) (?:(\d{1,4})h)?(?:(\d{1,4})m)?(\d{1,6}(?:\.\d+)?) ?(ms|s)",
    re.IGNORECASE,
)
_BLAMED = re.compile(r"""["']loc\\*["']: ?[\[(]\\*["']body\\*["'], ?\\*["'](\w+)""")
_READ = 20_000


def decoded(data: bytes) -> Any:
    """The JSON in the data, or None."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def fault_in(status: int, data: bytes, headers: Mapping[str, str]) -> Fault:
    """The meaning of an answer with an error status, or of a 200 with an error in its body."""
    body = decoded(data[:_READ])
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error") or body if isinstance(body, dict) else {}
    if not isinstance(error, dict):
        error = {"message": error}
    said = error.get("message") or error.get("detail") or data[:_READ].decode(errors="replace")
    said = well_formed(said if isinstance(said, str) else json.dumps(said))
    if isinstance(about := error.get("metadata"), dict) and (raw := about.get("raw")):
        # OpenRouter's own message says only that the provider behind it failed.
        upstream = decoded(raw.encode(errors="replace")) if isinstance(raw, str) else raw
        inner = upstream.get("error", upstream) if isinstance(upstream, dict) else raw
        if isinstance(inner, dict):
            error = {**error, "param": inner.get("param"), "type": inner.get("code")}
            inner = inner.get("message") or json.dumps(inner)
        said = well_formed(f"{said}: {inner}")
    code = str(error.get("code"))
    if status == 200 and re.fullmatch("[45][0-9][0-9]", code):
        status = int(code)
    whole = f"{said} {code} {error.get('type')} {json.dumps(error.get('details'))}"
    wait = retry_after(headers, said)
    field = " ".join([str(error.get("param") or ""), *_BLAMED.findall(said)]).strip()
    if 300 <= status < 400:
        said = f"It redirects to {headers.get('location', '').partition('?')[0]}"
    fault = Fault(_kind_of(status, whole, wait), f"HTTP {status}: {said}", wait, field)
    fault.usage = usage_in(body)
    return fault


def _kind_of(status: int, text: str, wait: float | None) -> FaultKind:
    if 300 <= status < 400:
        return FaultKind.ADDRESS
    if status == 402:
        # OpenRouter holds back credit for calls in flight, and then says when to come back.
        return FaultKind.CREDIT if wait is None else FaultKind.BUSY
    if _CREDIT.search(text) or (status == 429 and _DAILY.search(text)):
        return FaultKind.CREDIT
    if status == 401 or (status < 500 and _KEY.search(text)):
        return FaultKind.KEY
    if status in (413, 429) and "Request too large" in text and "tokens per" in text:
        # Waiting helps only a request that the allowance could hold.
        sizes = _ALLOWANCE.search(text)
        return (
            FaultKind.BUSY
            if sizes and int(sizes[2]) <= int(sizes[1])
            else FaultKind.OVER_RATE_LIMIT
        )
    if "model output limit was reached" in text:
        return FaultKind.OUT_OF_TOKENS
    if _NO_TOOLS.search(text):
        return FaultKind.NO_TOOLS
    if status == 413 and "rate_limit" in text:
        return FaultKind.BUSY
    if status == 429 or (status == 200 and re.search("rate.limit", text, re.IGNORECASE)):
        if "exceeded your current quota" in text and wait is None and "quotaId" not in text:
            return FaultKind.CREDIT
        return FaultKind.BUSY
    if _OVERFLOW.search(text):
        return FaultKind.OVERFLOW
    if status < 500 and _FILTERED.search(text):
        return FaultKind.FILTERED
    if status < 500 and _MODEL.search(text):
        return FaultKind.MODEL
    if status == 200 and "Unexpected endpoint" in text:
        return FaultKind.ADDRESS
    usual = FaultKind.REJECTED if 400 <= status < 500 else FaultKind.SERVER
    return _BY_STATUS.get(status, usual)


_BY_STATUS = {
    403: FaultKind.KEY,
    **dict.fromkeys((404, 405, 407, 410, 501), FaultKind.ADDRESS),
    **dict.fromkeys((408, 409, 425), FaultKind.SERVER),
    **dict.fromkeys((498, 502, 503, 504, 529), FaultKind.UNAVAILABLE),
}


def retry_after(headers: Mapping[str, str], said: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        try:
            seconds = float(value) * unit
        except ValueError:
            try:
                seconds = parsedate_to_datetime(value).timestamp() - time.time()
            except (ValueError, OverflowError):
                continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    if found := _RETRY_IN.search(said):
        minutes = 60 * int(found[1] or 0) + int(found[2] or 0)
        return 60 * minutes + float(found[3]) * (0.001 if found[4] == "ms" else 1.0)
    return None
