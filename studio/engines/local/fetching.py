"""A model's files, downloaded first if they are not on this computer."""

from pathlib import Path

from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import sources


def obtain(model: Model, progress: Progress) -> Path:
    path = sources.locate(model)
    if path is None:
        # huggingface_hub is slow to import.
        from studio.engines.local import hub

        address = sources.hub_address(model)
        assert address
        path = hub.download(*address, progress)
    return path
