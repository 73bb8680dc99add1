"""Turning a model's reasoning on and off through its chat template, and seeing what that did."""

import re
from collections.abc import Callable
from typing import Any

NO_SETTING = "This model has no setting for reasoning effort, so none was used."
ALWAYS_ON = "This model's reasoning cannot be turned off, so it used its usual effort."
ON_OR_OFF = (
    "This model's reasoning can only be on or off. It was on, which is the same at every effort."
)


def variables_for(effort: str, template: str) -> dict[str, Any]:
    """Each family has its own name for the switch, and ignores the others'."""
    if not effort:
        return {}
    on = effort != "none"
    variables: dict[str, Any] = {"enable_thinking": on, "thinking": on}
    # gpt-oss would write any word into its prompt, though it was never taught this one.
    if on or re.search("""["']none["']""", template):
        variables["reasoning_effort"] = effort
    return variables if on else {**variables, "thinking_budget": 0}


def effect_of(effort: str, render: Callable[[str], str]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """What to record as sent, and what to note. `render` gives the prompt at an effort."""

    def prompt(level: str) -> str | None:
        try:
            return render(level)
        except Exception:  # A template may refuse an effort that it does not know.
            return None

    own, low, high = prompt(effort), prompt("low"), prompt("high")
    if effort == "none":
        if own not in (low, prompt("medium"), high):
            return {"reasoning_effort": effort}, ()
        return {}, (NO_SETTING if low == high else ALWAYS_ON,)
    if own != (high if effort == "low" else low):
        return {"reasoning_effort": effort}, ()
    if own != prompt("none"):
        return {"thinking": True}, (ON_OR_OFF,)
    return {}, (NO_SETTING,)
