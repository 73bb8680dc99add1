"""The arguments with which a tool is called."""

import json

from studio.core.errors import HoldfastError
from studio.core.scorer import Context, Field, Step, StepParams, Verdict, scorer

from ._schemas import Schema, misfit
from ._tools import AnyTools, calls_of, named


class ToolArguments(StepParams):
    tools: AnyTools = Field(default_factory=list)
    json_schema: Schema = Field("", description="Leave empty to use the tool's own definition.")

    def describe(self) -> str:
        schema = "the schema" if self.json_schema.strip() else "its definition"
        return f"calls {named(self.tools)} with arguments that fit {schema}"


@scorer("tool_arguments", title="Calls tools with the right arguments", cut_off="counts")
def tool_arguments(reply: str, params: ToolArguments, context: Context) -> Verdict:
    """Each call's arguments fit a JSON schema. It comes up only in turns that call the tool."""
    found = calls_of(params.tools, context.steps)
    for step in found:
        if fault := _fault(step, params.json_schema.strip(), context):
            return Verdict(False, f"The call of {named([step.tool])} {fault}")
    said = "The arguments fit" if found else f"Does not call {named(params.tools)}"
    return Verdict(True, said, came_up=bool(found))


def _fault(step: Step, schema: str, context: Context) -> str:
    try:
        arguments = json.loads(step.arguments or "{}")
    except (ValueError, RecursionError):
        return "has arguments that are not JSON"
    if not schema:
        defined = {tool.name: tool.parameters for tool in context.tools}
        if not defined:
            raise HoldfastError("No definitions of the tools are known. Give the rule a schema.")
        if step.tool not in defined:
            return "names a tool that was not offered"
        schema = json.dumps(defined[step.tool])
    try:
        fault = misfit(arguments, schema)
    except ValueError as error:
        raise HoldfastError(f"The definition of “{step.tool}” cannot be used: {error}") from error
    return fault and f"does not fit the schema{fault}"
