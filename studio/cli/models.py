"""`holdfast models`: saving, listing, testing and deleting models, and setting their keys."""

import getpass
import sys
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from studio.cli.options import (
    AsJson,
)
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Model, Price
from studio.engines.api.providers import PROVIDERS
from studio.engines.api.registration import name_for
from studio.engines.keys import KEYCHAIN, variables_for
from studio.engines.prices import price_in_words
from studio.engines.registry import abilities
from studio.engines.spec import FORMS, is_spec, parse_spec

app = typer.Typer(help="Save, list, test or delete models, and set their keys and prices.")


class Training(StrEnum):
    base = "base"
    instruction_tuned = "instruction-tuned"
    preference_tuned = "preference-tuned"


Saved = Annotated[str, typer.Argument(metavar="MODEL", help="A saved model's name.")]
AnyModel = Annotated[str, typer.Argument(metavar="SPEC", help=f"A saved model's name, or {FORMS}.")]
Name = Annotated[str | None, typer.Option(help="What to call it.")]
Prices = Annotated[
    tuple[float, float] | None,
    typer.Option("--price", metavar="IN OUT", help="US dollars for a million tokens."),
]
Family = Annotated[str | None, typer.Option(help="Such as Llama 3, for grouping in charts.")]
StageOption = Annotated[Training | None, typer.Option(help="How far it was trained.")]


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_models(as_json)


@app.command("list")
def list_models(as_json: AsJson = False) -> None:
    """The saved models. Contacts none of them."""
    with open_workspace() as workspace:
        found = [workspace.models.status(model) for model in workspace.models.all()]
        chosen = workspace.models.helper()
    if as_json:
        say_json(
            {
                "name": each.model.name,
                "kind": each.model.kind,
                "source": each.model.source,
                "base_urls": each.model.base_urls,
                "provider": each.model.provider,
                "prompt_price": each.price and each.price.prompt,
                "completion_price": each.price and each.price.completion,
                "family": each.model.family,
                "stage": each.model.stage,
                "has_key": bool(each.key_place),
                "helper": each.model == chosen,
            }
            for each in found
        )
    elif not found:
        warn("No model is saved yet. To save one: holdfast models add SPEC")
    else:
        say_table(
            ("model", "runs on", "key", "price"),
            (
                (
                    each.model.name + " (helper)" * (each.model == chosen),
                    each.where,
                    "needed" if each.needs_key else each.key_place or "none",
                    price_in_words(each.price),
                )
                for each in found
            ),
        )


@app.command()
def providers() -> None:
    """The presets that `add --provider` takes."""
    say_table(
        ("provider", "address", "key variable"),
        ((each.id, each.address or each.example, each.variable) for each in PROVIDERS if each.id),
    )


@app.command()
def add(
    spec: Annotated[
        str, typer.Argument(metavar="SPEC", help=f"{FORMS}; with --provider, the model's name.")
    ],
    provider: Annotated[str, typer.Option(help="A preset; see `models providers`.")] = "",
    name: Name = None,
    price: Prices = None,
    family: Family = None,
    stage: StageOption = None,
) -> None:
    """Save a model under a name that `run --model` takes."""
    if provider and not is_spec(spec):
        model = Model(name_for(spec), "api", spec, (_usual_address(provider),), provider)
    else:
        model = replace(parse_spec(spec), provider=provider)
    with open_workspace() as workspace:
        saved = workspace.models.add(_changed(model, name, price, family, stage))
        standing = workspace.models.status(saved)
    say(f"Saved “{saved.name}”. {price_in_words(standing.price)}.")
    if standing.needs_key:
        warn("It needs a key. To enter one: holdfast models key MODEL")


@app.command()
def update(
    model: Saved,
    name: Name = None,
    price: Prices = None,
    listed_price: Annotated[
        bool, typer.Option("--listed-price", help="Go back to the price list's price.")
    ] = False,
    family: Family = None,
    stage: StageOption = None,
) -> None:
    """Change a saved model's name, price, family or training stage."""
    with open_workspace() as workspace:
        old = workspace.models.get(model)
        old = replace(old, price=None) if listed_price else old
        workspace.models.update(model, _changed(old, name, price, family, stage))


@app.command()
def delete(model: Saved) -> None:
    """Delete a saved model. Its runs, files and key stay."""
    with open_workspace() as workspace:
        workspace.models.delete(model)


@app.command()
def helper(
    spec: Annotated[
        str | None, typer.Argument(metavar="SPEC", help=f"A saved model's name, or {FORMS}.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Go without a helper model.")] = False,
) -> None:
    """Show or choose the helper model, which reads prompts and judges."""
    with open_workspace() as workspace:
        models = workspace.models
        if clear:
            models.set_helper(None)
        elif spec:
            model, saved = models.resolve(spec), models.all()
            if is_spec(spec):
                free = names.unused(model.name, [each.name for each in saved])
                same = (each for each in saved if each.whereabouts == model.whereabouts)
                model = next(same, None) or models.add(replace(model, name=free))
            models.set_helper(model.name)
        chosen = models.helper()
    if chosen:
        say(f"The helper model is “{chosen.name}”: {chosen.whereabouts}.")
    else:
        say("There is no helper model. To choose one: holdfast models helper SPEC")


@app.command()
def test(spec: AnyModel) -> None:
    """Ask a model for a few tokens, and say what is wrong if it does not answer."""
    with open_workspace() as workspace, progress_bar() as progress:
        found = workspace.models.test(workspace.models.resolve(spec), progress=progress)
    if not found.ok:
        raise HoldfastError(f"{found.message}\n{found.details}".strip())
    say(found.message)
    for note in found.notes:
        warn(note)


@app.command()
def served(
    where: Annotated[
        str, typer.Argument(metavar="WHERE", help="A provider, a base URL or a saved model.")
    ],
) -> None:
    """The names of the models that an endpoint offers."""
    with open_workspace() as workspace:
        if "://" in where and not is_spec(where):
            model = Model("", "api", base_urls=(where,))
        elif where and where in [each.id for each in PROVIDERS]:
            model = Model("", "api", base_urls=(_usual_address(where),), provider=where)
        else:
            model = workspace.models.resolve(where)
        for name in workspace.models.served(model):
            say(name)


@app.command()
def key(
    spec: AnyModel,
    forget: Annotated[bool, typer.Option("--forget", help="Delete the saved key.")] = False,
) -> None:
    """Put a key in the system keychain. It is typed unseen, or read from stdin."""
    with open_workspace() as workspace:
        model = workspace.models.resolve(spec)
        if forget or model.local or not model.live:
            workspace.models.forget_key(model)
            return
        if not abilities(model).api_key:
            raise HoldfastError(f"The secrets of “{model.name}” come from its file. Add it again.")
        secret = getpass.getpass("API key: ") if sys.stdin.isatty() else sys.stdin.readline(10_000)
        if workspace.models.set_key(model, secret) != KEYCHAIN:
            variables = " or ".join(variables_for(model.base_urls[0], model.provider))
            way = variables or "HOLDFAST_API_KEY, and add the model without --provider"
            raise HoldfastError(f"There is no keychain here, so the key was not saved. Set {way}.")
    say(f"The key for {', '.join(model.base_urls)} is in {KEYCHAIN}.")


def _usual_address(provider: str) -> str:
    known = {each.id: each for each in PROVIDERS if each.id}
    if provider not in known:
        raise names.unknown(provider, "provider", known)
    if not known[provider].address:
        raise HoldfastError(f"Give your own address, as in api:MODEL@{known[provider].example}.")
    return known[provider].address


def _changed(
    model: Model,
    name: str | None,
    price: tuple[float, float] | None,
    family: str | None,
    stage: Training | None,
) -> Model:
    return replace(
        model,
        name=model.name if name is None else name,
        price=Price(*price) if price else model.price,
        family=model.family if family is None else family,
        stage=stage.value if stage else model.stage,
    )
