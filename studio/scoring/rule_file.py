"""A dataset's rules as a JSON file that a person can edit."""

import json
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from studio.core.codec import from_json, stray_field, to_plain
from studio.core.errors import HoldfastError
from studio.core.rule import RuleSet
from studio.core.system.files import OutputKind, begins, writing

LARGEST_FILE = 100_000_000
RULES_FILE = OutputKind("rules file", begins(rb'\s*\{\s*"shared"\s*:\s*\['))


def write_rules(path: Path, rules: RuleSet, *, force: bool = False) -> None:
    text = json.dumps({"shared": [], **to_plain(rules)}, indent=2, ensure_ascii=False)
    with writing(path, RULES_FILE, force=force) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def read_rules(path: Path) -> RuleSet:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise HoldfastError(f"{path.name} is over 100 MB, which is too large for a rules file.")
        plain = json.loads(path.read_bytes())
        if not isinstance(plain, dict) or not plain:
            raise HoldfastError(f'{path.name} must be an object such as {{"shared": [...]}}.')
        rules = from_json(RuleSet, json.dumps(plain))
    except OSError as error:
        raise HoldfastError(f"{path} cannot be read: {error.strerror or error}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(p + 1 if isinstance(p, int) else p) for p in fault["loc"])
        raise HoldfastError(f"{path.name}, at “{place}”: {fault['msg']}.") from error
    except (ValueError, RecursionError) as error:
        raise HoldfastError(f"{path.name} is not valid JSON: {error}.") from error
    made = chain(rules.shared, *rules.own.values())
    written = chain(plain.get("shared", ()), *plain.get("own", {}).values())
    for rule, each in zip(made, written, strict=True):
        if stray := stray_field(rule, each):
            raise HoldfastError(f"{path.name}, rule “{rule.id}”: {stray}")
    if stray := stray_field(rules, plain):
        raise HoldfastError(f"{path.name}: {stray}")
    return rules
