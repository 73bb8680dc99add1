"""`Workspace.studies`: the built-in studies, and generating Datasets from them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from studio import studies
from studio.core.conversation import Conversation
from studio.core.dataset import Content, Dataset
from studio.core.engine import Finish
from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.model import Model
from studio.core.progress import Progress
from studio.studies import options as study_options
from studio.studies.contribution import Contribution
from studio.studies.study import Order, Study
from studio.workspace.datasets import DatasetsApi
from studio.workspace.models import ModelsApi


@dataclass(frozen=True, slots=True)
class Size:
    conversations: int
    replies: int
    """How many one setup has to write, the answers to asides included."""
    asides: int = 0

    def __str__(self) -> str:
        if self.replies == self.conversations:
            return counted(self.replies, "prompt")
        replies = counted(self.replies - self.asides, "reply", "replies")
        replies += f" and {counted(self.asides, 'aside')}" if self.asides else ""
        return f"{counted(self.conversations, 'conversation')}, {replies}"


class StudiesApi:
    def __init__(self, datasets: DatasetsApi, models: ModelsApi) -> None:
        self._models = models
        self._datasets = datasets

    def all(self) -> tuple[Study[Any], ...]:
        return studies.every()

    def get(self, study: str) -> Study[Any]:
        return studies.named(study)

    def side_by_side(self, conversation: Conversation) -> bool:
        """Whether a study means it to be read beside the others of its group."""
        return any(s.side_by_side in conversation.tags for s in studies.every() if s.side_by_side)

    def size(
        self,
        study: str,
        *,
        seed: int = 0,
        quick: bool = False,
        options: Mapping[str, Any] | None = None,
        source: str | None = None,
    ) -> Size:
        """Of what `generate` would save. Raises what it would, so it also checks the options."""
        content = self._content(self.get(study), seed, quick, options or {}, source)
        asked = [[len(turn.asides) for turn in each.turns] for each in content.conversations]
        asides = sum(map(sum, asked))
        return Size(len(asked), sum(map(len, asked)) + asides, asides)

    def generate(
        self,
        study: str,
        name: str | None = None,
        *,
        seed: int = 0,
        quick: bool = False,
        options: Mapping[str, Any] | None = None,
        source: str | None = None,
        progress: Progress | None = None,
    ) -> Dataset:
        """Save a new dataset. `source` names the dataset that a study of your own starts from."""
        content = self._content(self.get(study), seed, quick, options or {}, source)
        if name is None:
            name = self._datasets.unused_name(study)
        counted_off = _reporting(content.conversations, progress or Progress())
        return self._datasets.add(name, replace(content, conversations=counted_off))

    def datasets(self, study: str) -> list[Dataset]:
        """Those to which `add` can add an item of this study."""
        fits = self._contribution(study).fits
        return [each for each in self._datasets.all() if fits(each.about)]

    def draft(
        self, study: str, values: Mapping[str, Any], model: Model, progress: Progress | None = None
    ) -> dict[str, Any]:
        """A model's draft of the fields that it may write. Some may be lacking. Saves nothing."""
        form = self._contribution(study)
        request = form.request(form.part(form.given, values))
        if not model.live:
            raise HoldfastError("Drafting needs a live model.")
        [outcome] = self._models.ask(model, [request], progress)
        if not outcome.answered:
            raise HoldfastError(f"“{model.name}” gave no draft: {outcome.error or outcome.cause}")
        drafted = form.read(outcome.text)
        if drafted and outcome.finish is Finish.CUT_OFF:
            drafted.popitem()
        if not drafted:
            raise HoldfastError(
                f"No draft could be read from what “{model.name}” wrote. Try a larger model, or "
                "write it yourself.",
                outcome.text,
            )
        return drafted

    def add(self, study: str, values: Mapping[str, Any], dataset: str | None = None) -> Dataset:
        """Add an item of your own to one of the study's datasets, or to a new one."""
        form, datasets = self._contribution(study), self._datasets
        item = form.build(form.part(form.given, values), form.part(form.written, values))
        added = list(item.conversations)
        found = next((each for each in datasets.all() if each.name == dataset), None)
        if found is None:
            description = self.get(study).description
            about = replace(item.about, origin="Written in Holdfast", description=description)
            name = datasets.free_name(dataset, f"My {form.noun}s")
            return datasets.add(name, Content(added, item.rules, about))
        if not form.fits(found.about):
            raise HoldfastError(f"“{dataset}” is not a dataset of the study “{study}”.")
        if any(each.group == added[0].group for each in datasets.conversations(found.name)):
            raise HoldfastError(
                f"“{dataset}” already has a {form.noun} named “{added[0].group}”. Choose another."
            )
        return datasets.editing.add_conversations(found.name, added, item.rules.own)

    def _contribution(self, study: str) -> Contribution[Any, Any]:
        if found := self.get(study).contribution:
            return found
        raise HoldfastError(f"The study “{study}” has no form for items of your own.")

    def _content(
        self,
        study: Study[Any],
        seed: int,
        quick: bool,
        given: Mapping[str, Any],
        source: str | None,
    ) -> Content:
        options = study_options.read(study, given)
        content = study.generate(Order(options, seed, quick, self._source(study, source)))
        origin = (
            f"Study {study.name}" + (f" of “{source}”" if source else ""),
            "quick" if quick else "full",
            f"seed {seed}",
            *study_options.changed(options),
        )
        about = content.about
        credit = f"Model-written material, after {study.after}." if study.after else ""
        about = replace(
            about,
            origin=", ".join(origin),
            description=about.description or study.description,
            credit=about.credit or credit,
        )
        return replace(content, about=about)

    def _source(self, study: Study[Any], name: str | None) -> Content | None:
        if not study.takes_dataset:
            if name:
                raise HoldfastError(f"The study “{study.name}” does not start from a dataset.")
            return None
        if not name:
            raise HoldfastError(
                f"The study “{study.name}” starts from one of your datasets. Choose one "
                "(on the command line, with --from DATASET)."
            )
        datasets = self._datasets
        about = datasets.get(name).about
        return Content(datasets.conversations(name), datasets.rules(name), about)


def _reporting(conversations: Iterable[Conversation], progress: Progress) -> Iterator[Conversation]:
    for done, conversation in enumerate(conversations):
        if done % 200 == 0:
            progress.report("Generating", done)
        yield conversation
