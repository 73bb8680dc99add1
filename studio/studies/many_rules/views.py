"""The default charts of a sweep over the number of rules."""

from studio.core.results.view import Filter, View


def sweep_views(x: str, most: int, by_rule: str) -> tuple[View, ...]:
    """`x` is the axis that holds the number of rules, and `by_rule` a title."""
    return (
        View(
            "Every rule kept, as rules pile up",
            x,
            measure="all_kept",
            overlays=("power", "power_single", "logistic"),
            findings=("power_law", "crowding", "costly_rules"),
            description="What was measured, beside predictions of it.",
        ),
        View(
            "Each rule kept, as rules pile up",
            x,
            findings=("crowding",),
            description="A level line means that a rule is no harder to keep among many.",
        ),
        View(by_rule, "rule", findings=("costly_rules",)),
        View(
            "By place in the list",
            "position",
            filters=(Filter(x, (str(most),)),),
            description="Only the largest sets, since small ones have no late places.",
        ),
    )
