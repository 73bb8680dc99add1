"""`Workspace.prompts`: named prompts, their versions, and the runs that watch them."""

from studio.workspace.prompts.rerunning import Rerunning
from studio.workspace.prompts.timeline import Timelines
from studio.workspace.prompts.versions import Versions


class PromptsApi(Versions, Timelines, Rerunning):
    pass
