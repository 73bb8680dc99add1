"""The programs whose exports are known, each as the paths to its fields."""

from studio.datasets.formats.exports import ANY_SESSION, Export


def _paths(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _attributes(text: str) -> tuple[str, ...]:
    return tuple(f"{holder}.{name}" for name in text.split() for holder in ("attributes", "tags"))


def _spans(name: str, title: str, *marks: str) -> Export:
    """OpenInference's and OpenTelemetry's attributes, which either's tools may hold."""
    return Export(
        name,
        title,
        marks,
        inner=_paths(
            "resourceSpans scopeSpans spans resourceLogs scopeLogs logRecords batches data"
        ),
        asked=(
            *_attributes(
                "gen_ai.input.messages llm.input_messages gen_ai.prompt "
                "gen_ai.tool.call.arguments input.value traceloop.entity.input"
            ),
            *_paths("events[].attributes.gen_ai.prompt input.value input"),
        ),
        answered=(
            *_attributes(
                "gen_ai.output.messages llm.output_messages gen_ai.completion "
                "gen_ai.tool.call.result retrieval.documents output.value traceloop.entity.output"
            ),
            *_paths("events[].attributes.gen_ai.completion output.value output"),
        ),
        events=("events",),
        system=_attributes("gen_ai.system_instructions"),
        id=_paths("context.span_id span_id"),
        session=(*_attributes("gen_ai.conversation.id session.id"), "session_id"),
        trace=_paths("context.trace_id trace_id"),
        parent=_paths("parent_id parent_span_id references"),
        kind=(
            "span_kind",
            *_attributes(
                "openinference.span.kind gen_ai.operation.name traceloop.span.kind "
                "gen_ai.request.model"
            ),
        ),
        tool=(*_attributes("gen_ai.tool.name tool.name"), "name"),
        time=_paths("start_time start_time_unix_nano time_unix_nano"),
        tags={"model": _attributes("gen_ai.request.model llm.model_name")},
    )


SOURCES = (
    Export(
        "langsmith",
        "LangSmith runs",
        ("run_type inputs",),
        inner=("child_runs",),
        asked=("inputs",),
        answered=("outputs",),
        # Its own `session_id` is the project.
        session=tuple(
            f"{holder}.{name}"
            for holder in ("extra.metadata", "metadata", "custom_metadata")
            for name in ("thread_id", "session_id", "conversation_id")
        ),
        trace=_paths("trace_id parent_run_id id run_id"),
        parent=("parent_run_id",),
        kind=("run_type",),
        time=("start_time",),
        tags={"model": ("extra.metadata.ls_model_name",)},
    ),
    Export(
        "langfuse",
        "Langfuse traces",
        ("trace observations", "observations input", "bookmarked input", "trace_id type input"),
        inner=("trace", "observations"),
        asked=("input",),
        answered=("output",),
        session=("session_id",),
        trace=("trace_id", "id"),
        parent=("parent_observation_id",),
        kind=("type",),
        time=("start_time", "timestamp"),
        tags={"model": ("model", "provided_model_name"), "environment": ("environment",)},
    ),
    _spans(
        "phoenix",
        "Phoenix spans (OpenInference)",
        "span_kind",
        "attributes.openinference.span.kind",
        "attributes.input.value",
        "attributes.llm.input_messages",
    ),
    _spans(
        "opentelemetry",
        "OpenTelemetry GenAI spans",
        "resourceSpans",
        "resourceLogs",
        "scopeSpans",
        "attributes.gen_ai",
        "spans[].tags.gen_ai",
    ),
    Export(
        "intercom",
        "Intercom conversations",
        ("conversation_parts", "source.body source.author.type", "data.item.conversation_parts"),
        inner=("data.item",),
        opening=("source", "conversation_message"),
        asked=("conversation_parts.conversation_parts", "conversation_parts[]"),
        is_help_desk=True,
    ),
    Export(
        "zendesk",
        "Zendesk tickets",
        ("comments[].author_id comments[].public", "comments[].author_id requester_id"),
        asked=("comments",),
        id=("id", "ticket.id", "ticket_id"),
        customer=("requester_id", "requester.id", "ticket.requester_id"),
        people=("users", "submitter", "requester", "assignee"),
        is_help_desk=True,
    ),
    Export(
        "promptfoo",
        "promptfoo results",
        (
            "prompt.raw vars",
            "prompt.raw response",
            "results.results[].prompt",
            "results[].prompt.raw",
        ),
        inner=("results",),
        asked=("prompt.raw",),
        answered=("response.output",),
        group=("test_idx",),
        tags={
            "provider": ("provider.label", "provider.id"),
            "prompt": ("prompt.label", "prompt.display"),
            "description": ("test_case.description",),
            "success": ("success",),
        },
    ),
    Export(
        "deepeval",
        "deepeval test cases",
        (
            "input actual_output",
            "test_cases[].actual_output",
            "conversational_test_cases",
            "test_run_data.test_cases",
        ),
        inner=("test_run_data", "test_cases", "conversational_test_cases"),
        asked=("turns", "input"),
        answered=("actual_output",),
        id=("id", "name"),
        session=ANY_SESSION,
    ),
    Export(
        "inspect",
        "Inspect log",
        ("epoch messages input", "eval.task samples"),
        inner=("samples",),
        asked=("messages", "input"),
        tags={"epoch": ("epoch",), "target": ("target",), "model": ("output.model",)},
    ),
    Export(
        "lm-studio",
        "LM Studio chat",
        ("messages[0].versions",),
        asked=("messages",),
        system=("per_chat_prediction_config.fields.llm.prediction.system_prompt", "system_prompt"),
        tags={"name": ("name",), "model": ("last_used_model.identifier",)},
    ),
    Export(
        "open-webui",
        "Open WebUI chats",
        ("chat.history.messages", "history.messages history.current_id"),
        asked=("chat.history", "history", "chat.messages"),
        system=("chat.params.system", "params.system", "chat.system", "system"),
        tags={"title": ("title", "chat.title"), "model": ("chat.models[0]", "models[0]")},
    ),
    Export(
        "ai-studio",
        "Google AI Studio prompt",
        ("chunked_prompt.chunks",),
        asked=("chunked_prompt.chunks",),
        system=("system_instruction",),
        tags={"model": ("run_settings.model",)},
    ),
)
