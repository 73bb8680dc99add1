"""The tones, spacing and type sizes from which both themes are made."""

from typing import Final, Literal

from studio.core.run import State

Tone = Literal["neutral", "accent", "good", "warning", "bad"]
STATE_TONES: dict[State, Tone] = {
    State.QUEUED: "neutral",
    State.RUNNING: "accent",
    State.PAUSED: "warning",
    State.CANCELLED: "neutral",
    State.FINISHED: "neutral",
}


class Space:
    XS: Final = 4
    S: Final = 8
    M: Final = 12
    L: Final = 16
    XL: Final = 24
    XXL: Final = 32


class Type:
    """Font sizes in pixels."""

    CAPTION: Final = 12
    BODY: Final = 13
    HEADING: Final = 15
    TITLE: Final = 21
