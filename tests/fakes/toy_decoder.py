"""A decoder whose next token is a hash of all that its slot holds, so any stray token shows."""

import zlib

import numpy as np

SIZE = 300
END = 0


def next_token(tokens):
    return 97 + zlib.crc32(repr(list(tokens)).encode()) % 26


class ToyVocabulary:
    """A token for each byte, and one for the control <end>."""

    stops = frozenset({END})
    controls = frozenset({"<end>"})
    start = ()

    def __init__(self, template="{% for m in messages %}{{ m.content }}|{% endfor %}"):
        self.template = template

    def render(self, messages, **variables):
        import jinja2

        def refuse(message):
            raise jinja2.TemplateError(message)

        template = jinja2.Template(self.template)
        return template.render(messages=messages, raise_exception=refuse, **variables)

    def encode(self, text, *, controls):
        return list((text.replace("<end>", "\0") if controls else text).encode())

    def decode(self, tokens):
        return bytes(tokens).decode(errors="replace").replace("\0", "<end>")


class ToyLogits:
    def __init__(self, rows):
        self.rows = rows

    def best(self, row):
        return None if np.isnan(self.rows[row]).any() else int(self.rows[row].argmax())

    def scores(self, row):
        return self.rows[row]


def scores_of(probabilities):
    scores = np.full(SIZE, -60, np.float32)
    for token, probability in probabilities.items():
        scores[ord(token) if isinstance(token, str) else token] = np.log(probability)
    return scores


class ToyDecoder:
    luck = 0.5
    saves_prefixes = False

    def __init__(self, slots=4, step_tokens=64, room=10**9, model=None):
        """`room` is the most tokens that all slots may hold; `model` gives scores for tokens."""
        self.step_tokens, self.room = step_tokens, room
        self.model = model or (lambda tokens: scores_of({next_token(tokens): 1}))
        self.steps = []
        self.reset(slots)

    def luck_needed(self, lengths):
        return self.luck

    def keep(self, slot, length):
        assert length <= len(self.held[slot])
        del self.held[slot][length:]
        return length

    def copy(self, source, target, start, end):
        assert len(self.held[target]) == start
        self.held[target] += self.held[source][start:end]
        return end

    def forward(self, pieces):
        assert [piece.slot for piece in pieces] == sorted({piece.slot for piece in pieces})
        for piece in pieces:
            assert len(self.held[piece.slot]) == piece.start
            self.held[piece.slot] += piece.tokens
        if sum(map(len, self.held)) > self.room:
            raise MemoryError
        self.steps.append(pieces)
        ends = [(p.slot, end + 1) for p in pieces for end in range(p.end - p.scored, p.end)]
        return ToyLogits([self.model(self.held[slot][:end]) for slot, end in ends])

    def reset(self, slots):
        self.slots, self.held = slots, [[] for _ in range(slots)]


class ForgetfulDecoder(ToyDecoder):
    """Like a recurrent model, it can go on only from all that a slot holds."""

    luck, saves_prefixes = None, True

    def keep(self, slot, length):
        return super().keep(slot, length if length == len(self.held[slot]) else 0)

    def copy(self, source, target, start, end):
        return super().copy(source, target, start, end) if end == len(self.held[source]) else start

    def save(self, slot):
        return tuple(self.held[slot])

    def restore(self, slot, saved):
        self.held[slot] = list(saved)
