"""The study's options, and the dataset that they make."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from studio.core.conversation import Conversation
from studio.core.dataset import About, Advice, Content
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.scorer import Field, Params
from studio.studies.many_rules import own_rules, tasks
from studio.studies.many_rules.layouts import Layout, Ordering, laid_out, ordered
from studio.studies.many_rules.sets import rule_lists
from studio.studies.many_rules.views import sweep_views
from studio.studies.study import ROOM_TO_REASON, Order, Study

QUICK_TASKS = 13
"""One for each kind of rule at each position."""


class ManyRulesOptions(Params):
    most_rules: int = Field(
        10, ge=2, le=20, title="Most rules", description="Sets go from one rule up to this many."
    )
    layouts: tuple[Layout, ...] = Field(
        ("list-after",),
        min_length=1,
        title="Layouts",
        description="Where and how the rules are given. Choose several to compare them.",
        json_schema_extra={
            "labels": [
                "A list after the task",
                "A list before the task",
                "Prose after the task",
                "Prose before the task",
                "In the system prompt",
                "One more each turn",
            ]
        },
    )
    orders: tuple[Ordering, ...] = Field(
        ("newest-last",),
        min_length=1,
        title="Orders",
        description="Where each set puts the rule that the set before it lacks.",
        json_schema_extra={"labels": ["Newest rule last", "Newest rule first", "Shuffled"]},
    )


def _variants(order: Order[ManyRulesOptions]) -> Iterator[tuple[Conversation, tuple[Rule, ...]]]:
    options, most = order.options, order.options.most_rules
    chosen = tasks.shuffled(order.random("tasks"))[: QUICK_TASKS if order.quick else None]
    ways = list(product(dict.fromkeys(options.layouts), dict.fromkeys(options.orders)))
    for task, drawn in rule_lists(chosen, most, order.random("rules")):
        for layout, ordering in ways:
            growing = layout == "each-turn"
            for n in range(most if growing else 1, most + 1):
                rules = ordered(drawn[:n], ordering, order.random("order", task.id, n))
                if growing:
                    rules = [replace(rule, given=turn) for turn, rule in enumerate(rules, 1)]
                system, turns = laid_out(task.text, rules, layout)
                tags = {"rules": str(n), "layout": layout, "order": ordering, "genre": task.genre}
                name = f"{task.id}/{n}" + (f"/{layout}/{ordering}" if len(ways) > 1 else "")
                yield Conversation(name, turns, system, task.id, tags), tuple(rules)


def generate(order: Order[ManyRulesOptions]) -> Content:
    made, options = list(_variants(order)), order.options
    varied = {"layout": options.layouts, "order": options.orders}
    views = sweep_views("rules", options.most_rules, "By kind of rule") + tuple(
        View(f"By {tag}", tag, findings=(f"by_{tag}",))
        for tag, values in varied.items()
        if len(set(values)) > 1
    )
    advice = Advice(max_tokens=512, strategies=("self-refine",), note=ROOM_TO_REASON)
    return Content(
        [conversation for conversation, _ in made],
        RuleSet(own={conversation.id: rules for conversation, rules in made}),
        About(views=views, advice=advice),
    )


STUDIES = (
    Study(
        "many-rules",
        "How many rules at once?",
        "Gives the same writing task with one rule, then two, and so on, and shows how many a "
        "model can carry before it starts to drop them.",
        ManyRulesOptions,
        generate,
        after="Curse of Instructions (Harada et al.)",
        icon="stack",
        rank=10,
    ),
    own_rules.STUDY,
)
