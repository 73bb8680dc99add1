"""Where the Hugging Face hub is, for models and datasets alike."""

import os


def endpoint() -> str:
    """Ask before each request. It also turns off the telemetry in the hub's client.

    That client would report torch's version and the tool that runs it, after a request of its own
    to learn such tools' names. It reads its variables only once, when it is imported.
    """
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or "https://huggingface.co"
