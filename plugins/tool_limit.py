"""A limit on the tool calls in a turn."""

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, StepParams, Verdict, scorer

from ._tools import AnyTools, calls_of, named


class ToolLimit(StepParams):
    at_most: int = Field(1, ge=0, title="At most")
    tools: AnyTools = Field(default_factory=list)

    def describe(self) -> str:
        return f"calls {named(self.tools)} at most {counted(self.at_most, 'time')} in a turn"


@scorer("tool_limit", title="Limits its tool calls", cut_off="counts_if_broken")
def tool_limit(reply: str, params: ToolLimit, context: Context) -> Verdict:
    """The assistant makes at most so many calls of these tools in the turn."""
    count = len(calls_of(params.tools, context.steps))
    return Verdict(count <= params.at_most, f"Makes {counted(count, 'call')}")
