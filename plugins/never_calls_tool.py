"""A tool that must not be called."""

from studio.core.scorer import Context, Field, StepParams, Verdict, scorer

from ._tools import AnyTools, called, calls_of, named


class NeverCallsTool(StepParams):
    tools: AnyTools = Field(default_factory=list)

    def describe(self) -> str:
        return f"never calls {named(self.tools)}"


@scorer("never_calls_tool", title="Never calls a tool", cut_off="counts")
def never_calls_tool(reply: str, params: NeverCallsTool, context: Context) -> Verdict:
    """The assistant calls none of these tools in the turn."""
    found = calls_of(params.tools, context.steps)
    return Verdict(not found, called(found) if found else f"Does not call {named(params.tools)}")
