"""The words of a report that a reader who has never seen Holdfast could not know."""

import re

HOW_TO_READ = (
    "A turn is one message and the reply to it. A check is one rule tested on one reply. The "
    "likely range is where the true figure should lie, 19 times out of 20. A point is one "
    "percentage point."
)
_MEANINGS = {
    "aside": "A side question put to the model after a reply. Later turns do not see it.",
    "base model": "One that was not trained to chat, and so never ends a reply by itself.",
    "BLEU": "How closely a reply matches the expected words, from 0 for not at all to 1 for fully.",
    "context": "All the text that the model is shown at once. It has a limit.",
    "cut off": "The reply reached the length limit that was set for the test. It is scored as it "
    "stands, except under a rule that waits for its end.",
    "did not come up": "The rule asked nothing of that reply.",
    "floor": "What a model would score by ignoring the prompt. Only a score above it means much.",
    "interval": "The likely range. A chart draws it as shading around a line, or as the thin line "
    "across the end of a bar.",
    "judge": "A second model, which scores the rules that cannot be checked exactly.",
    "lenient": "Scored with small slips forgiven, such as a lead-in or a sign-off.",
    "like for like": "Adjusted so that a change in which conversations and rules are present at a "
    "turn does not look like a trend.",
    "logistic fit": "A smooth curve fitted to the checks, to show their trend.",
    "missing verdict": "A check that could not be scored, as when its reply was cut off.",
    "pⁿ": "The share of replies that would keep all n rules, if each rule were kept at the rate p "
    "whatever became of the others. Its error is its mean distance from what was measured.",
    "scenario": "Conversations that are variants of one another. Together they count as one.",
    "seed": "The number from which random choices are made, so that they can be made again.",
    "side question": "One that is put to the model after a reply. Later turns do not see it.",
    "temperature": "How much chance goes into the model's choice of words. At 0 there is none.",
    "token": "A piece of a word, in which models count text. 100 tokens are about 75 words.",
    "top-p": "Under 1, it keeps the model from choosing its least likely words.",
    "worst and best case": "The figure if every check with no verdict had broken, or had held; "
    "never narrower than the likely range.",
}


def used_in(text: str) -> dict[str, str]:
    """Each such word that the text holds, with its meaning."""
    return {
        word: meaning
        for word, meaning in _MEANINGS.items()
        if re.search(rf"\b{word}", text, re.IGNORECASE)
    }
