"""Fixing a rule that breaks: its breaks, a change to the prompt, its test, and adopting it."""

import asyncio
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from studio.analysis.wording import short
from studio.core.language.text import counted
from studio.core.model import Model
from studio.engines.registry import abilities
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import Dialog, PromptDialog, ask, confirm, explain, with_progress
from studio.gui.models.add_dialog import add_model
from studio.gui.models.helper_choice import helper_model
from studio.gui.prompts.diff_view import DiffView
from studio.gui.prompts.fix_side import FixSide
from studio.gui.prompts.version_dialog import TYPING_PAUSE_MS
from studio.gui.results.showing import Showing
from studio.gui.tasks import Loader
from studio.gui.theme import Space, Tone
from studio.gui.widgets.controls import Button, ElidedComboBox, TextBox, named
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner, Header
from studio.gui.widgets.text import Label
from studio.prompts.diff import DiffLine, diff
from studio.workspace.fixes.cases import FixCase, ModelNeeded
from studio.workspace.fixes.proving import AlreadyUsed, Proof
from studio.workspace.prompts.versions import tidied

_NOW_TEST = "It helped on the conversations that its writer read. Now test it on the others."
_NEW_RULES = "The fix is adopted either way. Earlier runs were not held to these."
_MOST_NEW_RULES = 6
_TONES: dict[str, Tone] = {"better": "good", "unproven": "warning", "worse": "bad"}


class FixDialog(Dialog):
    def __init__(self, context: WindowContext, parent: QWidget, case: FixCase) -> None:
        super().__init__(parent.window())
        self._context, self._fixes, self._case = context, context.workspace.fixes, case
        self._proof: Proof | None = None
        self.setWindowTitle("Suggest a fix")
        self.resize(1120, 650)
        self.box, self._diff = named(TextBox(), "The prompt"), DiffView()
        self.box.setPlainText(case.text)
        self._diff.setPlaceholderText("Have an edit suggested, or write your own above.")
        self._side = FixSide(case, self._test)
        self._suggest = Button("Suggest an edit", self._ask_writer, icon="magic-wand")
        self._suggest.setEnabled(bool(case.breaks))
        self._prices_line = Label("", "caption", wrap=True)
        self._look = Button("See the replies", self._open_proof, kind="quiet")
        self.verdict = Banner("", "neutral", self._look)
        self._prove = Button("Test the change", self._test, kind="primary")
        self._adopt = Button(
            f"Adopt as version {case.prompt.current.number + 1}", self._take, kind="primary"
        )
        right = column(
            row(Label("The prompt", "strong"), STRETCH, self._suggest),
            *((self.box, 1), Label("What changes", "strong"), (self._diff, 1)),
        )
        rule = f"“{short(case.rule.text, 200)}”" if case.rule else "its rules"
        about = f"{case.prompt.name}, version {case.prompt.current.number}"
        header = Header(f"Fix {rule}", f"{about} · answered by {case.plan.setups[0].model.name}")
        body = row((self._side, 2), (right, 3), spacing=Space.L)
        foot = row((self._prices_line, 1), Button("Close", self.reject), self._prove, self._adopt)
        self.setLayout(
            column(header, (body, 1), self.verdict, foot, spacing=Space.M, margin=Space.XL)
        )
        self._checking, self._pricing = Loader(self), Loader(self)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._check)
        self.box.textChanged.connect(self._typed)
        self._tested = case.text
        self.guard(lambda: self._text not in (case.text, self._tested))
        Loader(self).load(partial(self._fixes.last_tested, case), self._resume)
        self._offer(testable=False)
        self._pricing.load(
            self._prices, self._prices_line.setText, lambda e: self._say(explain(e)[0])
        )
        Loader(self).load(
            partial(self._fixes.remedies, case), self._side.show_remedies, lambda _: None
        )

    @property
    def _text(self) -> str:
        return tidied(self.box.toPlainText())

    def _prices(self) -> str:
        size, proving = self._fixes.estimate_proof(self._case)
        held = counted(size, "held-back conversation")
        return (
            f"Suggesting takes at most {self._fixes.estimate_search(self._case)}.\n"
            f"The test puts both prompts to {held}: {proving}."
        )

    def _say(self, text: str, tone: Tone = "warning") -> None:
        self.verdict.say(text, tone)
        self._look.setVisible(self._proof is not None)

    def _offer(self, *, testable: bool) -> None:
        proof = self._proof
        proven = proof is not None and not proof.strategy
        self._prove.setVisible(not proven)
        self._prove.setEnabled(testable)
        self._adopt.setVisible(proven)
        self._look.setVisible(proof is not None)

    def _typed(self) -> None:
        self._proof = None
        self._checking.cancel()
        self._side.show_proof(None)
        self._say("")
        self._offer(testable=False)
        self._pause.start()

    def _check(self) -> None:
        case, text = self._case, self._text
        self._checking.load(
            lambda: (diff(case.text, text), self._fixes.faults(case, text)),
            lambda both: self._show_change(*both),
        )

    def _show_change(self, lines: tuple[DiffLine, ...], faults: tuple[str, ...]) -> None:
        self._diff.show_lines(lines)
        if faults:
            self._say(f"This cannot be tested as a fix. {' '.join(faults[:3])}")
        self._offer(testable=bool(lines) and not faults)

    async def _ask_writer(self) -> None:
        model = await helper_model(self._context.workspace, self, "A model writes the edit.")
        if model is None:
            return
        suggest = partial(self._fixes.suggest, self._case, model)
        found, _ = await with_progress(
            self, "Writing and trying edits", lambda p: suggest(progress=p)
        )
        if found.best:
            # As one edit, so that Undo brings back what the person had written.
            self.box.selectAll()
            self.box.insertPlainText(found.best)
            self._say(_NOW_TEST, "accent")
        else:
            why = " ".join(dict.fromkeys(each.refusal for each in found.candidates))
            self._say(f"{model.name} found no edit worth testing. {why} You can write your own.")

    async def _test(self, strategy: str = "") -> None:
        prove = partial(self._fixes.prove, self._case, None if strategy else self._text, strategy)
        try:
            proof = await with_progress(self, "Testing", lambda p: prove(progress=p))
        except AlreadyUsed as used:
            if not await confirm(self, "Use the same conversations?", str(used), "Use them again"):
                return
            proof = await with_progress(self, "Testing", lambda p: prove(reuse=True, progress=p))
        self._tested = self._tested if strategy else self._text
        self._show_proof(proof)
        self._pricing.reload()

    def _show_proof(self, proof: Proof) -> None:
        self._proof = proof
        tested = f"{proof.run.plan.setups[1].name}: " * bool(proof.strategy)
        self._say(
            f"{tested}{proof.found.sentence} {proof.caution}".strip(), _TONES[proof.found.verdict]
        )
        self._side.show_proof(proof)
        self._offer(testable=self._prove.isEnabled())

    def _resume(self, last: tuple[str, Proof | None]) -> None:
        """Closing this, or quitting in the middle of a test, loses nothing."""
        text, proof = last
        if text and self._text == self._case.text:
            self._tested = text
            self.box.setPlainText(text)
            if proof:
                self._show_proof(proof)

    async def _take(self) -> None:
        assert self._proof is not None
        proof = self._proof
        if proof.found.verdict != "better":
            question = "Adopt a change that was not shown to be better?"
            if not await confirm(self, question, proof.found.sentence, "Adopt it"):
                return
        new = await asyncio.to_thread(self._fixes.new_rules, self._case, proof.text)
        checked = bool(new) and await self._wants_checked(new)
        adopt = partial(self._fixes.adopt, proof.run.name, "", new_rules=checked)
        saved = await with_progress(self, "Saving", adopt)
        added = len(saved.rules) - len(self._case.rules)
        rules = f", with {counted(added, 'new rule')}" if added > 0 else ""
        said = f"Saved version {saved.number} of “{self._case.prompt.name}”{rules}."
        text = await asyncio.to_thread(
            lambda: self._case.prompt.template().following(saved.text).text
        )
        self._context.toast(said, "Copy it", partial(QApplication.clipboard().setText, text))
        self._context.go(places.Prompts(self._case.prompt.name))
        self.accept()

    async def _wants_checked(self, new: list[str]) -> bool:
        lines = (Label(f"• {short(each, 200)}", wrap=True) for each in new[:_MOST_NEW_RULES])
        add = f"Add {counted(len(new), 'rule')}"
        title, note = "Check what the fix adds, too?", Label(_NEW_RULES, "muted", wrap=True)
        return await ask(PromptDialog(self, title, *lines, note, accept=add, reject="No new rules"))

    def _open_proof(self) -> None:
        assert self._proof is not None
        run, (before, after) = self._proof.run.name, self._proof.run.plan.setups
        self._context.go(places.Results(run, state=Showing((run,), pair=(before.name, after.name))))
        self.accept()


async def open_fix(
    context: WindowContext,
    parent: QWidget,
    run: str,
    rule: str,
    setup: str = "",
    conversation: str = "",
) -> None:
    case = partial(context.workspace.fixes.case, run, rule, setup, conversation)
    try:
        found = await with_progress(parent, "Reading the breaks", lambda _: case())
    except ModelNeeded as needed:
        if (model := await _stand_in(context, parent, str(needed))) is None:
            return
        found = await with_progress(parent, "Reading the breaks", lambda _: case(model))
    await ask(FixDialog(context, parent, found))


async def _stand_in(context: WindowContext, parent: QWidget, why: str) -> Model | None:
    saved = await asyncio.to_thread(context.workspace.models.all)
    if not (able := [each for each in saved if abilities(each).system_prompt]):
        add = await confirm(parent, "Which model answers?", why, "Add a model…")
        return await add_model(context.workspace, parent) if add else None
    choice = named(ElidedComboBox(), "Model")
    choice.addItems([each.name for each in able])
    dialog = PromptDialog(parent, "Which model answers?", Label(why, "muted", wrap=True), choice)
    return able[choice.currentIndex()] if await ask(dialog) else None
