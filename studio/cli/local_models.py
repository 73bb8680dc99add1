"""`holdfast models setup`, `find`, `download` and `show`: models that run on this computer."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.models import AnyModel, Name
from studio.cli.options import (
    AsJson,
)
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import listed
from studio.core.model import Model
from studio.engines.local import wording
from studio.engines.local.profile import Profile

if TYPE_CHECKING:
    from studio.engines.local.hub import Offer


def setup(
    engine: Annotated[str, typer.Argument(help="gguf for GGUF files, or torch.")] = "gguf",
    build: Annotated[
        str, typer.Option(help="Such as cu130, vulkan, cpu or source. By default, the best.")
    ] = "",
) -> None:
    """Install an engine for local models, in the build that suits this computer's GPU."""
    with open_workspace() as workspace, progress_bar() as progress:
        said = workspace.local_models.set_up(engine, progress, build)
    say("\n".join(said))


def find(
    folder: Annotated[Path | None, typer.Argument(help="Search only this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Models on this computer: in the usual places and beside saved ones, or in a folder."""
    with open_workspace() as workspace, progress_bar() as progress:
        found = workspace.local_models.find(folder, progress)
    if as_json:
        say_json({**_fields(each.model, each.profile), "place": each.place} for each in found)
    elif found:
        rows = ((e.model.name, *wording.cells(e.profile), e.place, _spec(e.model)) for e in found)
        say_table(("Model", *wording.HEADINGS, "Where", "SPEC"), rows)
    else:
        warn("No models were found. “holdfast models download” lists some to begin with.")


def download(
    repository: Annotated[str | None, typer.Argument(metavar="HUB_ID")] = None,
    quantisation: Annotated[
        str | None, typer.Option("--quantisation", "-q", help="Such as Q4_K_M, or safetensors.")
    ] = None,
    name: Name = None,
) -> None:
    """Download a model from Hugging Face and save it. With no id, list some to begin with."""
    with open_workspace() as workspace:
        local = workspace.local_models
        if repository is None:
            say_table(("HUB_ID", ""), ((e.repository, e.remark) for e in local.suggestions()))
            return
        chosen = _chosen(local.offers(repository), quantisation)
        with progress_bar() as progress:
            model = local.download(chosen.model, progress)
        saved = workspace.models.all()
        same = [each for each in saved if each.source == model.source and name in (None, each.name)]
        name = name or names.unused(model.name, [each.name for each in saved])
        model = same[0] if same else workspace.models.add(replace(model, name=name))
    say(f"Downloaded, and saved as “{model.name}”.")


def show(
    spec: AnyModel,
    tokens: Annotated[
        int | None, typer.Option(min=1, help="Say whether a conversation this long fits.")
    ] = None,
    load: Annotated[
        bool, typer.Option("--load", help="Load it, to show its real device and prompt.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """A local model's size, quantisation, context and template, and whether it fits."""
    with open_workspace() as workspace:
        model = workspace.models.resolve(spec)
        local = workspace.local_models
        status = local.status(model)
        if status.problem:
            raise HoldfastError(status.problem)
        fit = local.fit(model, tokens)
        with progress_bar() as progress:
            facts = local.facts(model, progress) if load else {}
    device, warning = facts.get("device", status.device), facts.get("warning", status.warning)
    if warning:
        warn(warning)
    if as_json:
        more = {"downloaded": status.downloaded, "device": device, "fit": fit.verdict}
        say_json([{**_fields(model, status.profile), **more, "facts": dict(facts)}])
        return
    about = wording.summary(status.profile) if status.profile else ""
    lines = [model.name, about, "" if status.downloaded else "Not downloaded yet.", fit.sentence]
    say("\n".join(filter(None, [*lines, f"Device: {device}", facts.get("template_note", "")])))
    if load:
        say(f"\nIts prompts look like this:\n{facts['prompt_format']}")


def _spec(model: Model) -> str:
    return "@".join([f"{model.kind}:{model.source}", *model.base_urls])


def _fields(model: Model, profile: Profile | None) -> dict[str, object]:
    shown = ("size", "quantisation", "context_length", "parameters", "architecture", "template")
    known = {field: getattr(profile, field, None) for field in shown}
    return {"name": model.name, "spec": _spec(model), **known}


def _chosen(offers: "list[Offer]", quantisation: str | None) -> "Offer":
    wanted = (quantisation or "").casefold()
    matching = [
        each
        for each in offers
        if wanted in ("", each.quantisation.casefold(), each.model.name.casefold())
    ]
    if len(matching) == 1:
        return matching[0]
    forms = [
        (each.model.name if wanted and matching else each.quantisation)
        + (f" ({wording.in_bytes(each.size)})" if each.size else "")
        for each in matching or offers
    ]
    raise HoldfastError(f"Choose a form with --quantisation: {listed(forms, 'or', 60)}.")
