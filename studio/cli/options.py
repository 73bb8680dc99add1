"""The arguments and flags that several commands share."""

from typing import Annotated

import typer

from studio.engines.spec import FORMS

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace the file even if it is not an earlier such output.")
]
DatasetName = Annotated[str, typer.Argument(metavar="DATASET", help="The dataset's name.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]
NewDataset = Annotated[str | None, typer.Option("--name", help="The new dataset's name.")]
Repeat = Annotated[int, typer.Option(help="Which repeat, from 1.")]
Models = Annotated[
    list[str],
    typer.Option(metavar="SPEC", help=f"A saved model's name, or {FORMS}. May be repeated."),
]
Judge = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC",
        help="The model that judges rules with no exact check. The helper model by default.",
    ),
]
NoJudge = Annotated[bool, typer.Option("--no-judge", help="Leave those rules unjudged.")]
SpendCap = Annotated[
    float | None, typer.Option(metavar="USD", help="Stop before spending more than this.")
]
