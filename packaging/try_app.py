"""Do the main job in a built app, in a new workspace and with no Python on the PATH."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import ROOT, say

_PLUGIN = """
import fractions

from studio.core.scorer import Context, Params, Verdict, scorer


@scorer("a_quarter", title="Always a quarter")
def a_quarter(reply: str, params: Params, context: Context) -> Verdict:
    return Verdict(float(fractions.Fraction(1, 4)))
"""
_RULES = [
    {"id": "own", "text": "The plugin's", "scorer": "a_quarter"},
    {"id": "tongue", "text": "In English", "scorer": "language"},
    {"id": "bleu", "text": "As recorded", "scorer": "bleu"},
    {"id": "json", "text": "JSON", "scorer": "valid_json", "params": {"json_schema": "{}"}},
]


class App:
    def __init__(self, program: Path, home: Path) -> None:
        self._program, self.home = program, home
        kept = {name: value for name, value in os.environ.items() if "PYTHON" not in name}
        plugins = {"HOLDFAST_PLUGINS": str(home / "plugins")}
        self._settings = {**kept, **plugins, "PATH": "", "XDG_DATA_HOME": str(home)}

    def __call__(self, *arguments: str | Path, workspace: str = "own") -> str:
        say(f"holdfast {' '.join(map(str, arguments))}")
        settings = {**self._settings, "HOLDFAST_WORKSPACE": str(self.home / f"{workspace}.db")}
        command = [self._program, *arguments]
        said = subprocess.check_output(command, cwd=self.home, env=settings)
        # On Windows a pipe is in the system's code page. Only JSON is read, which is ASCII.
        return said.decode("ascii", errors="replace")

    def by_rule(self, run: str, workspace: str = "own") -> dict[str, float | None]:
        lines = self("results", run, "--by", "rule", "--json", workspace=workspace).splitlines()
        return {point["x"]: point["mean"] for point in map(json.loads, lines)}


def expect(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"Not so in the app: {what}.")


def main_job(app: App, model: Path | None) -> None:
    sample = ROOT / "tests" / "samples" / "support-desk"
    app("import", sample / "chats.csv", "--name", "desk", "--prompt", sample / "prompt.txt")
    app("run", "desk", "--model", "recorded", "--name", "recorded")
    figures = app.by_rule("recorded")
    expect(any(mean is not None and 0 < mean < 1 for mean in figures.values()), "rules are scored")
    for suffix in ("html", "pdf", "xlsx", "csv", "jsonl", "holdfast"):
        app("export", "recorded", f"out.{suffix}")
    app("import", "out.holdfast", workspace="other")
    expect(app.by_rule("recorded", "other") == figures, "a bundle gives the same figures")

    (app.home / "plugins").mkdir()
    (app.home / "plugins" / "a_quarter.py").write_text(_PLUGIN)
    (app.home / "rules.json").write_text(json.dumps({"shared": _RULES}))
    app("import", sample / "chats.csv", "--name", "own")
    app("rules", "update", "own", "rules.json")
    app("run", "own", "--model", "recorded", "--name", "own")
    figures = app.by_rule("own")
    # One of the ten replies is empty, and passes nothing.
    expect(round(figures["The plugin's"] or 0, 6) == 9 / 40, "a user's plugin scores")
    expect(None not in figures.values(), "scorers that need a library work")
    app("generate", "many-rules", "--quick")
    if model:
        spec = f"gguf:{model.resolve()}"
        app("run", "own", "--model", spec, "--name", "local", "--limit", "1", "--max-tokens", "12")
        app("export", "local", "local.jsonl")
        lines = (app.home / "local.jsonl").read_bytes().splitlines()
        expect(all(json.loads(line)["reply"] for line in lines) and bool(lines), "a GGUF answers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the app's `holdfast`")
    parser.add_argument("--gguf", type=Path, help="a small model to run too")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        main_job(App(given.program.resolve(), Path(home)), given.gguf)
    say("The app does the main job.")


if __name__ == "__main__":
    main()
