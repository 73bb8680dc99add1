"""The llama.cpp engine against a create_chat_completion loop, and against llama-server.

HOLDFAST_LLAMA_SERVER names the server's program.
"""

import os
from functools import partial

from studio.core.model import Model
from tests.benchmarks import local_holdfast, local_peers
from tests.fakes.smol_gguf import smol_gguf


def main(arguments):
    parser = local_holdfast.options(__doc__)
    parser.add_argument("--slots", type=int, nargs="+", default=[8], help="of the server")
    parser.add_argument("--flash", nargs="+", default=["auto"], choices=["on", "off", "auto"])
    parser.add_argument("--served", type=int, help="conversations on which the server is timed")
    given = parser.parse_args(arguments)
    path = smol_gguf()

    def peers(count, threads):
        rate = partial(
            local_peers.rate,
            path=path,
            count=count,
            turns=given.turns,
            threads=threads,
            clock=given.clock,
        )
        sides = {"create_chat_completion loop": partial(rate, "chat_loop", subset=given.subset)}
        if "HOLDFAST_LLAMA_SERVER" not in os.environ:
            print("HOLDFAST_LLAMA_SERVER is not set, so llama-server is left out.")
            return sides
        return sides | {
            f"llama-server, {slots} slots, flash attention {flash}": partial(
                rate, "server", subset=given.served, slots=slots, flash=flash
            )
            for slots in given.slots
            for flash in given.flash
        }

    local_holdfast.compare(Model("SmolLM2", "gguf", str(path)), given, peers)
