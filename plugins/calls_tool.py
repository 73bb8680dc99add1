"""A tool that must be called."""

from studio.core.scorer import Context, Field, StepParams, Verdict, scorer

from ._tools import AnyTools, called, calls_of, named


class CallsTool(StepParams):
    tools: AnyTools = Field(default_factory=list)

    def describe(self) -> str:
        return f"calls {named(self.tools)}"


def _already_called(reply: str, params: CallsTool, verdict: Verdict) -> bool:
    """A turn that was cut off in its reply has made all of its calls."""
    return verdict.value == 1 or bool(reply.strip())


@scorer("calls_tool", title="Calls a tool", cut_off=_already_called)
def calls_tool(reply: str, params: CallsTool, context: Context) -> Verdict:
    """The assistant calls one of these tools in the turn."""
    if found := calls_of(params.tools, context.steps):
        return Verdict(True, called(found))
    instead = f", and not {named(params.tools)}" if context.steps else ""
    return Verdict(False, called(context.steps) + instead)
