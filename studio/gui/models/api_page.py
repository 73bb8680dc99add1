"""The form for a model behind an API: provider, address, key and model."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.engines.api.address import deployment_in
from studio.engines.api.providers import provider_for
from studio.engines.api.registration import name_for
from studio.engines.prices import price_in_words
from studio.gui.models.checking import ConnectionBanner
from studio.gui.models.details import DetailsForm, titled
from studio.gui.models.provider_choice import ProviderChoice
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Fold
from studio.gui.widgets.text import ElidedLabel, tip

if TYPE_CHECKING:
    from studio.engines.engine_type import ModelStatus
    from studio.workspace import Workspace


class ApiPage(QWidget):
    changed = Signal()

    def __init__(self, workspace: "Workspace", model: Model | None = None) -> None:
        super().__init__()
        self._models = workspace.models
        self._start = model or Model("", "api")
        self._loader = Loader(self)
        saved = provider_for(model.base_urls[0], model.provider) if model else None
        self._provider = ProviderChoice(self._models.providers(), saved)
        self._address = QLineEdit()
        self._address.setToolTip(tip("For a cluster, give each server's, with commas between."))
        self.key_field = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._source = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._source.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        if completer := self._source.completer():
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
            completer.setMaxVisibleItems(10)
            if popup := completer.popup():
                popup.setObjectName("completions")
        self._list = Button("List models", self._list_models)
        self._test = Button("Test connection", self._check, icon="lightning")
        self.verdict = ConnectionBanner()
        self.details = DetailsForm(self._start)
        self.fold = Fold("Name, price and family", self.details, opened=model is not None)
        self._price = ElidedLabel("", "caption")
        where = row(
            (titled("Address", self._address), 1),
            (titled("API key", self.key_field), 1),
            spacing=Space.M,
        )
        which = titled("Model", self._source, self._list, self._test)
        which.addWidget(self._price)
        form = column(
            titled("Provider", self._provider),
            where,
            which,
            self.verdict,
            self.fold,
            STRETCH,
            spacing=Space.M,
        )
        self.setLayout(column(scrolling(form)))

        self._take_preset()
        if model:
            self._address.setText(", ".join(model.base_urls))
            self._source.setCurrentText(model.source)
        self._provider.changed.connect(self._take_preset)
        self._provider.picked.connect(self.focus_first_blank)
        self._address.textChanged.connect(self._edited)
        self._source.currentTextChanged.connect(self._edited)
        self.key_field.textChanged.connect(self.verdict.clear)
        self.details.price_in.textChanged.connect(self._look_up)
        self._edited()

    @property
    def complete(self) -> bool:
        return bool(self._address.text().strip() and self._source.currentText().strip())

    def model(self) -> Model:
        """Raises where a price cannot be read."""
        return self.details.applied_to(self._bare())

    def key(self) -> str:
        return self.key_field.text().strip()

    def focus_first_blank(self) -> None:
        """So that the address or the key can be pasted at once."""
        if not self._address.text():
            self._address.setFocus()
        else:
            (self.key_field if self._provider.chosen.cloud else self._source).setFocus()

    def _bare(self) -> Model:
        source = self._source.currentText().strip()
        addresses = tuple(re.split(r"\s*,\s*|\s+", self._address.text().strip(" ,")))
        # A model that was given by its address stays so, and goes on using HOLDFAST_API_KEY.
        unchanged = addresses == self._start.base_urls and self._provider.chosen == provider_for(
            addresses[0], self._start.provider
        )
        return replace(
            self._start,
            name=name_for(source)[:190],
            source=source,
            base_urls=addresses,
            provider=self._start.provider if unchanged else self._provider.chosen.id,
            price=None,
        )

    def _take_preset(self) -> None:
        preset = self._provider.chosen
        # What was typed for one provider must not go to the next.
        self.key_field.clear()
        self._source.clear()
        self._address.setText(preset.address)
        self._address.setPlaceholderText(preset.example)
        self._address.setDisabled(preset.cloud and bool(preset.address))
        if field := self._source.lineEdit():
            azure = preset.id == "azure"
            field.setPlaceholderText("Your deployment's name" if azure else "Type or list")
        # Azure lists the models that could be deployed, which cannot be called by those names.
        self._list.setVisible(preset.id != "azure")
        self._edited()

    def _edited(self) -> None:
        if deployment := deployment_in(self._address.text()):
            self._source.setCurrentText(deployment)
        self.verdict.clear()
        self._list.setEnabled(bool(self._address.text().strip()))
        self._test.setEnabled(self.complete)
        self.details.name.setPlaceholderText(self._bare().name)
        self._look_up()
        self.changed.emit()

    def _look_up(self) -> None:
        model = self._bare()
        self._loader.load(lambda: self._models.status(model), self._show_standing, self._unknown)

    def _show_standing(self, standing: "ModelStatus | None") -> None:
        price = standing.price if standing else None
        self.details.show_listed(price)
        own = self.details.price_in.text()
        words = price_in_words(price) + ("" if price else ". You can give it below.")
        self._price.setText(words if self.complete and not own else "")
        hint = "Paste the key" if self._provider.chosen.cloud else "Only if the server asks for one"
        if standing and standing.key_place:
            hint = f"Using the key in {standing.key_place}"
        self.key_field.setPlaceholderText(hint)

    def _unknown(self, error: Exception) -> None:
        if not isinstance(error, HoldfastError):
            raise error
        self._show_standing(None)

    async def _list_models(self) -> None:
        model, key = self._bare(), self.key()
        names = await self.verdict.asking(
            "Asking for the list…", lambda progress: self._models.served(model, key, progress)
        )
        if names is None:
            return
        typed = self._source.currentText()
        self._source.clear()
        self._source.addItems(names)
        self._source.setCurrentText(names[0] if len(names) == 1 else typed)
        if not names:
            self.verdict.tell("The server has no models yet. Load one there first.")
        elif len(names) > 1:
            self.verdict.tell(f"{len(names):,} models. Choose one, or type to search.", good=True)
            self._source.setFocus()
            # The completer's list, since typing narrows it.
            if self.isVisible() and typed not in names and (completer := self._source.completer()):
                completer.setCompletionPrefix(typed)
                completer.complete()

    async def _check(self) -> None:
        model, key = self._bare(), self.key()
        await self.verdict.testing(lambda progress: self._models.test(model, key, progress))
