"""The child process in which a user's plugins run.

It reads pickled batches of requests, and writes a line of JSON for each request as it is done.
"""

import faulthandler
import json
import os
import pickle
import sys
import time
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from studio.core.errors import HoldfastError
from studio.core.scorer import Scorer
from studio.scoring import plugin

FLAG = "--plugin-host"
"""Starts this in a frozen app, which cannot be given a module to run."""


@cache
def _scorers(path: Path) -> list[Scorer]:
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    return plugin.load(path)


def _answer(verb: str, path: Path, name: str = "", params: Any = None, *subject: Any) -> object:
    if verb == "load":
        return [
            {**asdict(plugin.info(each, path, built_in=False)), "path": str(path)}
            for each in _scorers(path)
        ]
    scorer = {each.name: each for each in _scorers(path)}[name]
    if verb == "cut_off":
        return plugin.counts_cut_off(scorer, subject[0], params, subject[1])
    parsed = plugin.parse(scorer, params)
    if verb == "describe":
        return plugin.describe(scorer, parsed)
    reply, context = subject
    verdict = plugin.check(scorer, reply, parsed, context)
    return (
        verdict.value,
        verdict.reason,
        verdict.spans,
        verdict.lenient,
        verdict.label,
        verdict.came_up,
    )


def _line(request: tuple[Any, ...]) -> str:
    try:
        return json.dumps({"result": _answer(*request)})
    except HoldfastError as error:
        failure = error
    except BaseException as error:
        failure = plugin.explained(error, request[1])
    return json.dumps({"error": str(failure), "details": failure.details})


def main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a plugin prints or reads must not touch the two pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    # Cached bytecode would hide an edit that keeps a file's size and second.
    sys.dont_write_bytecode = True
    while requests.peek(1):
        limit, batch = pickle.load(requests)
        armed = float("-inf")
        for request in batch:
            if time.monotonic() - armed > 1:
                # Ends a hung plugin even if the parent, which would do so sooner, has died.
                faulthandler.dump_traceback_later(limit + 5, exit=True, file=nowhere)
                armed = time.monotonic()
            answers.write(_line(request).encode() + b"\n")
            answers.flush()
        faulthandler.cancel_dump_traceback_later()
    os._exit(0)


if __name__ == "__main__":
    main()
