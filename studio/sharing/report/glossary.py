"""The words of a report that a reader who has never seen Holdfast could not know."""

import re

HOW_TO_READ = (
    "A turn is one message and the reply to it. A check is one rule tested on one reply, and n is "
    "how many stand behind a figure. “Likely” gives the range that the true figure should lie in, "
    "19 times out of 20. A point is one percentage point."
)
_MEANINGS = {
    "aside": "A side question put to the model after a reply. Later turns do not see it.",
    "base model": "One that was not trained to chat, and so never ends a reply by itself.",
    "context": "All the text that the model is shown at once. It has a limit.",
    "cut off": "The reply reached the length limit that was set for the test. That is no fault of "
    "the model's, so its checks are left out unless a chart says otherwise.",
    "judge": "A second model, which scores the rules that cannot be checked exactly.",
    "lenient": "Scored with small slips forgiven, such as a lead-in or a sign-off.",
    "logistic fit": "A smooth curve fitted to the checks, to show their trend.",
    "not applicable": "The rule was not in force at that turn.",
    "pⁿ": "The share of replies that would keep all n rules, if each rule were kept at the rate p "
    "whatever became of the others. Its error is its mean distance from what was measured.",
    "scenario": "Conversations that are variants of one another. Together they count as one.",
    "setup": "A model with its settings and its prompt. Each has a colour and a shape.",
    "token": "A piece of a word, in which models count text. 100 tokens are about 75 words.",
    "worst and best case": "The figure if every check with no verdict had broken, or had held.",
}


def used_in(text: str) -> dict[str, str]:
    """Each such word that the text holds, with its meaning."""
    return {
        word: meaning
        for word, meaning in _MEANINGS.items()
        if re.search(rf"\b{word}", text, re.IGNORECASE)
    }
