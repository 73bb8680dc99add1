"""Taking the prompt, and nothing else, out of a JSON, YAML or TOML configuration."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator

import yaml

from studio.core.errors import HoldfastError
from studio.core.language.text import listed

PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".yaml": lambda text: list(yaml.load_all(text, yaml.BaseLoader)),
    ".yml": lambda text: list(yaml.load_all(text, yaml.BaseLoader)),
    ".toml": tomllib.loads,
}
"""YAML's BaseLoader builds only strings, lists and dicts, whatever tags the file has."""

_RANKS = (
    r"\w*system(?:prompt|message|instruction|template|role|content)?s?(?:template|text)?",
    r"(?:custom|agent|assistant|developer)?instructions?|preamble|preprompt|developer(?:message|prompt)",
    r"(?:general|base|main|agent|assistant|bot)?prompts?(?:template|text)?",
    r"template|persona",
)
"""The names under which a prompt is kept, the surest first."""
_WRAPPERS = ("text", "content", "parts", "value", "template")
_CREDENTIAL = re.compile(r"(?im)^\W*[\w.-]*(?:api[_-]?key|secret|token|password)\W?\s*[:=]")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<settings>.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
_ADVICE = "Copy the prompt alone into a .txt file, or paste it."
_DEEPEST = 30


def from_config(text: str, suffix: str, name: str) -> str:
    try:
        settings = PARSERS[suffix](text)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        # A parser's message may quote the line, and with it a key.
        line = (
            getattr(error, "lineno", 0)
            or getattr(getattr(error, "problem_mark", 0), "line", -1) + 1
        )
        place = f", at line {line}" if line else ""
        raise HoldfastError(f"{name} is not valid {suffix[1:].upper()}{place}. {_ADVICE}") from None
    if isinstance(settings, str):
        return settings
    if prompt := _prompt_in(settings, name):
        return prompt
    raise HoldfastError(
        f"{name} has no prompt under a name such as “system”, “instructions” or “prompt”. {_ADVICE}"
    )


def from_text(text: str, name: str) -> str:
    """Text is the prompt itself, unless it is a configuration under another name."""
    if (front := _FRONT_MATTER.match(text)) and _is_mapping(front["settings"]):
        return text[front.end() :].strip() or from_config(front["settings"], ".yaml", name)
    keyed = _CREDENTIAL.search(text)
    for suffix in (".json", ".toml", ".yaml") if keyed else (".json",):
        try:
            settings = PARSERS[suffix](text)
        except (ValueError, yaml.YAMLError, RecursionError):
            continue
        # A prompt may itself be written as JSON, but it names no model and holds no key.
        configured = keyed or (isinstance(settings, dict) and {"model", "messages"} & set(settings))
        if configured and (prompt := _prompt_in(settings, name)):
            return prompt
    return text


def _is_mapping(text: str) -> bool:
    try:
        settings = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return False
    return isinstance(settings, dict) and all(re.fullmatch(r"[a-z][\w-]*", k) for k in settings)


def _prompt_in(settings: object, name: str) -> str:
    found = list(_candidates(settings, (), set()))
    best = min((rank for rank, _, _ in found), default=0)
    texts = {text.strip(): path for rank, path, text in found if rank == best}
    if len(texts) > 1:
        raise HoldfastError(f"{name} holds several prompts: {listed([*texts.values()])}. {_ADVICE}")
    return next(iter(texts), "")


def _candidates(
    value: object, path: tuple[str, ...], seen: set[int]
) -> Iterator[tuple[int, str, str]]:
    """Each as (rank, where it is, its text). YAML's aliases can make a small file a vast tree."""
    if not isinstance(value, dict | list) or id(value) in seen or len(path) > _DEEPEST:
        return
    seen.add(id(value))
    if isinstance(value, list):
        said = [_text(each, 0) for each in value if _role(each) in ("system", "developer")]
        if any(said):
            yield 0, ".".join(path), "\n\n".join(said)
        for number, each in enumerate(value, 1):
            if not _role(each):
                yield from _candidates(
                    each, (*path, str(number))[: len(path) + (len(value) > 1)], seen
                )
        return
    for key, each in value.items():
        plain = re.sub(r"[\W_]", "", str(key).casefold())
        rank = next((at for at, form in enumerate(_RANKS) if re.fullmatch(form, plain)), None)
        messages = isinstance(each, list) and any(map(_role, each))
        text = "" if rank is None or messages else _text(each, 0)
        # A single word, such as "linux" or "prompt.txt", is a setting and no prompt.
        if rank is not None and (len(text.split()) > 1 or not text.isascii()):
            yield rank, ".".join((*path, str(key))), text
        else:
            yield from _candidates(each, (*path, str(key)), seen)


def _role(value: object) -> str:
    role = value.get("role") if isinstance(value, dict) else None
    known = ("system", "developer", "user", "assistant", "model", "tool")
    return role.casefold() if isinstance(role, str) and role.casefold() in known else ""


def _text(value: object, depth: int) -> str:
    """Also from a list of lines, or of parts as Anthropic's and Google's APIs take them."""
    if isinstance(value, str) or depth > 3:
        return value if isinstance(value, str) else ""
    if isinstance(value, list):
        distinct = {id(each): each for each in value if not isinstance(each, list)}
        lines = (
            value
            if all(isinstance(each, str) and len(each) < 2000 for each in value)
            else distinct.values()
        )
        return "\n".join(_text(each, depth + 1) for each in lines).strip()
    inner = (value[key] for key in _WRAPPERS if key in value) if isinstance(value, dict) else ()
    return next((_text(each, depth + 1) for each in inner), "")
