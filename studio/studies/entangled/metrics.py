"""MultiTurnInstruct's metrics as Rules, each for the one turn that it scores."""

from collections.abc import Sequence
from typing import Any

from studio.core.language.text import listed
from studio.core.rule import Rule, Scope

_LITERAL = {"reading": "multi_turn_instruct"}
_METRICS: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    # The wording, the scorer, the parameter that takes the references, and the other parameters.
    "matching_any": ("Say {}", "contains", "phrases", {"need": "any", "match": "anywhere"}),
    "not_matching_any": ("Do not say {}", "avoids", "phrases", {"match": "anywhere"}),
    "matching_any_exact": ("Answer {}", "exact_answer", "answers", _LITERAL),
    "intersection_over_union": ("List exactly {}", "set_overlap", "items", _LITERAL),
    "squad": ("Answer in words close to {}", "token_f1", "references", {}),
    "bleu": ("Repeat {}", "bleu", "references", {"method": "unsmoothed"}),
}


def metric_rule(turn: int, metric: str, references: Sequence[object], category: str = "") -> Rule:
    """A metric that we lack becomes a scorer's name, and so is `unjudged` and named."""
    texts = [references] if isinstance(references, str) else [str(each) for each in references]
    wording, scorer, field, params = _METRICS.get(metric, ("Match {}", metric, "references", {}))
    wanted = listed(texts, "and" if scorer == "set_overlap" else "or") or "nothing"
    return Rule(
        id=f"turn{turn}",
        text=wording.format(wanted),
        scorer=scorer,
        params={field: texts, **params},
        scope=Scope(turn, turn),
        kind=category or metric,
    )
