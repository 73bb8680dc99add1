"""A tool that may be called only after another."""

from studio.core.scorer import Context, Field, StepParams, Verdict, scorer

from ._tools import Tools, calls_of, is_among, named


class ToolOrder(StepParams):
    tools: Tools
    after: Tools = Field(title="Only after one of these")
    same_turn: bool = Field(False, title="That must be in the same turn")

    def describe(self) -> str:
        when = " in the same turn" * self.same_turn
        return f"calls {named(self.tools)} only after {named(self.after)}{when}"


@scorer("tool_order", title="Calls a tool only after another", cut_off="counts")
def tool_order(reply: str, params: ToolOrder, context: Context) -> Verdict:
    """The other tool was called first. The rule comes up only in turns that call the tool."""
    first = next((at for at, s in enumerate(context.steps) if is_among(s, params.tools)), None)
    if first is None:
        return Verdict(True, f"Does not call {named(params.tools)}", came_up=False)
    before = (*(() if params.same_turn else context.earlier_steps), *context.steps[:first])
    call = f"Calls {named([context.steps[first].tool])}"
    if found := calls_of(params.after, before):
        return Verdict(True, f"{call} after {named([found[-1].tool])}")
    return Verdict(False, f"{call} without first calling {named(params.after)}")
