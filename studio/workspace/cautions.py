"""What a person should know before starting a run."""

from collections.abc import Iterator

from studio.core.language.text import counted, dollars
from studio.core.run import Plan
from studio.engines.keys import MEMORY
from studio.running.estimate import CUSTOMERS, Estimate, Share
from studio.workspace.local_models import LocalModelsApi
from studio.workspace.models import ModelsApi

_FEWEST_PARAMETERS_TO_PLAY = 2e9
_FEWEST_PARAMETERS_TO_JUDGE = 4e9


class Cautions:
    def __init__(self, models: ModelsApi, local_models: LocalModelsApi) -> None:
        self._local_models = local_models
        self._models = models

    def about(self, plan: Plan, estimate: Estimate) -> Iterator[str]:
        if not estimate.has_rules:
            yield "This dataset has no rules yet. Replies are kept, and can be scored later."
        if estimate.unjudged_rules:
            waiting = counted(estimate.unjudged_rules, "rule")
            yield f"Without a judge, {waiting} will stay unjudged. You can add one later."
        if plan.spend_cap and estimate.cost and estimate.cost > plan.spend_cap:
            will = "is likely to" if (estimate.least_cost or 0) > plan.spend_cap else "may"
            yield f"The run {will} pause at its cap of {dollars(plan.spend_cap)}."
        live = [setup for setup in plan.setups if setup.model.live]
        if plan.repeats > 1 and any(
            s.sampling.temperature == 0 and not s.model.own_sampling for s in live
        ):
            yield "At temperature 0, repeats will be near copies of each other."
        if estimate.prompts_differ and any(setup.system is not None for setup in live):
            yield (
                "These conversations have different system prompts, and a reworded prompt "
                "replaces each. A rule that only the replaced one stated is still scored."
            )
        judge = plan.judge
        if judge and judge.local and 0 < (judge.parameters or 0) < _FEWEST_PARAMETERS_TO_JUDGE:
            yield (
                "On a real policy, a judge this small mostly reports breaks that are none. Read "
                "each one, or choose a larger judge."
            )
        for share in estimate.shares:
            small = (share.model.parameters or 0) < _FEWEST_PARAMETERS_TO_PLAY
            if share.name == CUSTOMERS and share.model.local and small:
                yield "A small model makes a poor customer. Try a few chats first, and read them."
            if share.calls:
                yield from self._about_model(share)
                own = [each for each in live if each.model == share.model]
                yield from self._models.cautions(share.model, own, share.longest_context)

    def _about_model(self, share: Share) -> Iterator[str]:
        model = share.model
        if model.price is None:
            yield f"The price of “{model.name}” is unknown. You can set it in Models."
        standing = self._models.status(model)
        if standing.needs_key:
            yield f"“{model.name}” has no key yet. Add one in Models."
        elif standing.key_place == MEMORY:
            yield f"No keychain could keep the key of “{model.name}”. It lasts until you quit."
        if model.local:
            yield from self._about_local(share)
        elif model.context_length and share.longest_context > model.context_length:
            yield (
                f"The last turns may not fit: about {share.longest_context:,} tokens, where "
                f"“{model.name}” reads {model.context_length:,}."
            )

    def _about_local(self, share: Share) -> Iterator[str]:
        model, status = share.model, self._local_models.status(share.model)
        yield from filter(None, (status.problem, status.warning))
        if not status.problem and not status.downloaded:
            size = f" ({status.download_bytes / 1e6:,.0f} MB)" if status.download_bytes else ""
            yield f"“{model.name}” will first be downloaded from Hugging Face{size}."
        fit = self._local_models.fit(model, share.longest_context)
        if fit.verdict not in ("fits", "unknown"):
            yield f"{model.name}: {fit.sentence}"
