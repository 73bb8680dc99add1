"""BLEU, through sacreBLEU."""

import re
from typing import Literal

from studio.core.scorer import Context, Field, Verdict, scorer

from ._answers import References
from ._prose import IDEOGRAPH, UNSPACED_LETTER

_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_KANA = re.compile(r"[\u3041-\u30fa]")


class Bleu(References):
    method: Literal["sacrebleu", "unsmoothed"] = Field(
        "sacrebleu",
        title="Method",
        json_schema_extra={
            "advanced": True,
            "labels": ["sacreBLEU's sentence BLEU", "Unsmoothed, split on spaces"],
        },
    )

    unquote: bool = Field(
        False, title="Ignore quotation marks around the reply", json_schema_extra={"advanced": True}
    )

    def describe(self) -> str:
        return self.against("BLEU")


@scorer("bleu", title="BLEU", version="2")
def bleu(reply: str, params: Bleu, context: Context) -> Verdict:
    """Sentence BLEU against the right answers, from 0 to 1, with sacreBLEU's signature."""
    from sacrebleu.metrics import BLEU

    references = params.of(context)
    if params.unquote and (quoted := _QUOTED.fullmatch(reply.strip())):
        reply = quoted[1]
    tokenize = _tokenizer(" ".join(references))
    if params.method == "unsmoothed":
        metric = BLEU(tokenize=tokenize or "none", smooth_method="none", force=True)
    else:
        metric = BLEU(tokenize=tokenize or "13a", effective_order=True, force=True)
    score = metric.corpus_score([reply], [[each] for each in references]).score
    # A perfect match comes out a hair off 100.
    return Verdict(round(score / 100, 10), f"BLEU {score:.1f} ({metric.get_signature()})")


def _tokenizer(reference: str) -> str:
    """For a script with no spaces to split on. sacreBLEU's “zh” leaves kana joined."""
    if UNSPACED_LETTER.search(reference) or _KANA.search(reference):
        return "char"
    return "zh" if IDEOGRAPH.search(reference) else ""
