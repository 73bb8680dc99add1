"""The sample: two versions of a prompt, each with a recorded run on the same chats."""

from studio.core.run import Run
from studio.core.system.paths import shipped
from studio.workspace.prompts import PromptsApi
from studio.workspace.sharing import SharingApi

FOLDER = shipped("resources") / "sample"
_NOTE = "Thank them, instead of sorry."


def add_sample(sharing: SharingApi, prompts: PromptsApi) -> Run:
    """A bundle holds runs and no Prompt, so version 2 is saved between them, as its owner did."""
    [first] = sharing.open_bundle(FOLDER / "version-1.holdfast").runs
    prompt = prompts.of_run(first.name)
    if prompt and len(prompt.versions) == 1 and [*prompt.datasets] == [first.dataset]:
        save_second_version(prompts, prompt.name)
    [second] = sharing.open_bundle(FOLDER / "version-2.holdfast").runs
    return second


def save_second_version(prompts: PromptsApi, name: str) -> None:
    """The rules stay as they are, so that both runs are held to the same ones."""
    text = (FOLDER / "version-2.md").read_text("utf-8")
    prompts.save(name, text, _NOTE, accepted=())
