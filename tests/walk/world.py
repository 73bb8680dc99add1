"""What the walk finds at its start: a workspace, files to open, and a run that keeps going."""

import json
import random
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import replace

from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import RECORDED, Model, Price, Setup
from studio.core.rule import RuleSet
from studio.core.run import Plan
from studio.core.system.paths import shipped
from tests.fakes.chat_server import error
from tests.fakes.judging import POLITE, signed
from tests.fakes.model_files import gguf_bytes, write
from tests.fakes.replay import CHATS, SHORT, SORRY, chat

_REPLIES = (
    "Fine.",
    "So **sorry** 😀 about it.",
    "<b>Yes</b> & no",
    "好的。",
    "نعم",
    "word " * 40,
    "",
)
_ODD_CHAT = chat("<i>很长的</i> & مرحبا " * 3 + "chat", "```\ncode\n```", "", tags={"mood": "<b>"})


def answer(body):
    text = body["messages"][-1]["content"]
    chance = random.Random(json.dumps(body["messages"]) + body["model"])
    if chance.random() < 0.03:
        return error(400, "The <b>request</b> was refused.")
    if "BEGIN REPLY" in text and "VERDICT " in text:
        return signed(text, chance.choice(("yes", "yes", "no")))
    return chance.choice(_REPLIES)


def fill(workspace, url):
    """The sample, and the runs "earlier" and "first" of "desk": two setups and a judged rule."""
    workspace.add_sample()
    model = workspace.models.add(Model("Mine", "api", "fake", (url,), price=Price(1, 2)))
    workspace.datasets.add("desk", Content((*CHATS, _ODD_CHAT), RuleSet((SORRY, SHORT, POLITE))))
    plan = Plan((Setup("recorded", RECORDED), Setup("Mine", model)), judge=model)
    for name, setups in (("earlier", plan.setups[1:]), ("first", plan.setups)):
        workspace.runs.create("desk", replace(plan, setups=setups), name)
        workspace.runs.execute(name)


def lay_out_files(workspace, folder):
    """One of each kind that the window opens, and some that it must refuse."""
    shutil.copytree(shipped("resources") / "sample", folder)
    broken = {f"broken.{kind}": b"PK\x03\x04" + bytes(range(256)) for kind in ("xlsx", "holdfast")}
    write(folder, {"toy.gguf": gguf_bytes(), "empty.csv": b"", "a & <b>.json": b"[{}]", **broken})
    workspace.datasets.export("desk", folder / "desk.json")
    workspace.sharing.export("first", folder / "first.holdfast")
    workspace.sharing.backup(folder / "start.db")
    return sorted(folder.iterdir())


class World:
    def __init__(self, workspace, folder, url):
        self.workspace, self.url = workspace, url
        self.saved = folder / "saved"
        self.saved.mkdir()
        self._start = folder / "files" / "start.db"
        self._turn = threading.Lock()
        self._over = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def start(self):
        self._keeper.start()

    def stop(self):
        self._over.set()
        self._keeper.join()

    def reset(self):
        """Back to the start, so that whatever has grown since is not the user's own work."""
        with self._turn:
            for run in self.workspace.runs.all():
                with suppress(HoldfastError):
                    self.workspace.runs.cancel(run.name)
            self.workspace.runs.wait()
            end = time.monotonic() + 60
            while True:
                try:
                    return self.workspace.sharing.restore(self._start).unlink()
                except HoldfastError as refusal:
                    # A what-if that the walk began may still be playing.
                    if "Nothing was restored" not in str(refusal) or time.monotonic() > end:
                        raise
                    time.sleep(0.1)

    def _keep_running(self):
        while not self._over.wait(0.05):
            # The walk pauses, deletes and renames things under its feet.
            with self._turn, suppress(HoldfastError):
                if not self.workspace.runs.busy:
                    self._start_a_run()

    def _start_a_run(self):
        datasets, runs = self.workspace.datasets, self.workspace.runs
        if "going" not in [each.name for each in datasets.all()]:
            chats = [chat(f"c{n}", *[None] * 4, tags={"lot": str(n % 3)}) for n in range(60)]
            datasets.add("going", Content(chats, RuleSet((SORRY, SHORT))))
        setups = tuple(Setup(name, Model(name, "api", name, (self.url,))) for name in "AB")
        try:
            runs.start(runs.create("going", Plan(setups, concurrency=1)).name)
        except HoldfastError:
            datasets.delete("going")
