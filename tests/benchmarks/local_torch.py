"""The torch engine against a `generate` call per turn, and against `generate` in padded batches."""

from functools import partial

from tests.benchmarks import local_holdfast, local_peers
from tests.fakes.smol_gguf import SMOL, smol_folder


def main(arguments):
    parser = local_holdfast.options(__doc__)
    parser.add_argument("--batch", type=int, nargs="*", default=[24], help="of the padded peer")
    parser.add_argument("--one-batch", action="store_true", help="time one batch, and scale it up")
    parser.add_argument("--continuous", action="store_true", help="add generate_batch as a peer")
    parser.add_argument("--every", type=int, default=1, help="time peers on one turn in so many")
    given = parser.parse_args(arguments)

    def peers(count, threads):
        rate = partial(local_peers.rate, "generate", smol_folder(), count, given.turns, threads)
        rate = partial(rate, clock=given.clock, every=given.every)
        sides = {"generate per turn": partial(rate, subset=given.subset, batch=1)}
        for batch in given.batch:
            subset = batch if given.one_batch else None
            sides[f"generate in batches of {batch}"] = partial(rate, batch=batch, subset=subset)
        if given.continuous:
            sides["transformers' continuous batching"] = partial(rate, batch=count, continuous=True)
        return sides

    local_holdfast.compare(SMOL, given, peers)
