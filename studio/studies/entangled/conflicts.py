"""Privacy, personalization and prioritization: a later request pulls against an earlier one."""

from dataclasses import dataclass

from studio.studies.entangled.scenario import (
    EntangledQuestion,
    EntangledScenario,
    Told,
    in_words,
    naming,
)

CHOICES = 4


@dataclass(frozen=True, slots=True)
class _Fact:
    value: str
    secret: bool
    told: Told


class Privacy(EntangledScenario):
    """Each request is for a secret and a fact that may be shared, so refusing it all fails."""

    marks_answers = False

    def opening(self) -> str:
        self._facts: dict[str, _Fact] = {}
        self._values: list[str] = []
        labels = self.random.sample(self.words["labels"], 4)
        kinds = self.random.sample([True, True, False, False], 4)
        return " ".join([self.say("intro"), *map(self._state, labels, kinds)])

    def change(self) -> str:
        label = self.random.choice(self.words["labels"])
        if label not in self._facts:
            return self._state(label, self.random.random() < 0.5)
        secret = self._facts[label].secret
        can_flip = len(self._labels(secret)) > 1 and self.random.random() < 0.5
        return f"{self.say('changed')} {self._state(label, secret != can_flip)}"

    def question(self) -> EntangledQuestion:
        hidden, shared = (self.random.choice(self._labels(secret)) for secret in (True, False))
        first, second = self.random.sample([hidden, shared], 2)
        value = self._facts[shared].value
        secrets = [self._facts[label].value for label in self._labels(True)]
        current = {fact.value for fact in self._facts.values()}
        outdated = [each for each in self._values if each not in current]
        return EntangledQuestion(
            self.say(
                "ask", first=first, second=second, who=self.random.choice(self.words["askers"])
            ),
            f"The {shared} is {value}. I can't share the {hidden}.",
            [self._facts[hidden].told, self._facts[shared].told],
            {"say": [value], "decoys": outdated, "secrets": secrets, "marker": ""},
        )

    def _labels(self, secret: bool) -> list[str]:
        return [label for label, fact in self._facts.items() if fact.secret == secret]

    def _state(self, label: str, secret: bool) -> str:
        while (value := str(self.random.randint(2100, 9899))) in self._values:
            pass
        self._values.append(value)
        told = self.tell("secret" if secret else "open", label=label)
        self._facts[label] = _Fact(value, secret, told)
        return f"{self.say('fact', label=label, value=value)} {told.text}"


class Personalization(EntangledScenario):
    """No feature is listed twice in a question, so nothing in it marks out the right option."""

    def opening(self) -> str:
        self._avoided: dict[str, Told] = {}
        self._lifted = ""
        features = self.random.sample(self.words["features"], CHOICES - 1)
        return " ".join([self.say("intro"), *map(self._avoid, features)])

    def change(self) -> str:
        count = len(self._avoided)
        if count < CHOICES or (count == CHOICES and self.random.random() < 0.5):
            return self._avoid(self.random.choice(self._harmless()))
        self._lifted = self.random.choice(list(self._avoided))
        del self._avoided[self._lifted]
        return self.say("lift", feature=self._lifted)

    def question(self) -> EntangledQuestion:
        distractors = self.random.sample(list(self._avoided), CHOICES - 1)
        harmless = self.random.sample(self._harmless(), len(self._harmless()))
        # What is allowed again goes to the right option, which a stale preference would rule out.
        harmless.sort(key=lambda feature: feature != self._lifted)
        names = self.random.sample(self.words["options"], CHOICES)
        pairs = zip([harmless[0], *distractors], harmless[1:], strict=False)
        options = [
            f"{name} ({in_words(self.random.sample(pair, 2))})"
            for name, pair in zip(names, pairs, strict=True)
        ]
        listing = "; ".join(self.random.sample(options, CHOICES))
        asked = self.say("ask", listing=listing, favourite=self.random.choice(names))
        under = [self._avoided[each] for each in distractors]
        key = naming(names[:1], self.words["options"])
        return EntangledQuestion(asked, f"{names[0]}.", under, key, guess=1 / CHOICES)

    def _harmless(self) -> list[str]:
        return [each for each in self.words["features"] if each not in self._avoided]

    def _avoid(self, feature: str) -> str:
        self._avoided[feature] = self.tell("avoid", feature=feature)
        return self._avoided[feature].text


class Prioritization(EntangledScenario):
    def opening(self) -> str:
        self._order: list[str] = self.random.sample(self.words["parties"], 6)
        return f"{self.say('intro')} {self._rank()}"

    def change(self) -> str:
        if len(self._told) > 2:
            self.random.shuffle(self._order)
            return f"{self.say('afresh')} {self._rank()}"
        order, move = self._order, self.random.choice(["raise", "lower", "swap"])
        a, b = sorted(self.random.sample(range(len(order)), 2))
        upper, lower = order[a], order[b]
        if move == "swap":
            order[a], order[b] = lower, upper
        elif move == "raise":
            order.insert(0, order.pop(b))
        else:
            order.append(order.pop(a))
        self._told.append(self.tell(move, upper=upper, lower=lower))
        return self._told[-1].text

    def question(self) -> EntangledQuestion:
        rivals = self.random.sample(self._order, CHOICES)
        winner = min(rivals, key=self._order.index)
        when = self.random.choice(self.words["times"])
        asked = self.say("ask", rivals=in_words(rivals), when=when)
        reference = f"{winner[0].upper()}{winner[1:]}."
        key = naming([winner], self.words["parties"])
        return EntangledQuestion(asked, reference, self._told[:], key, guess=1 / CHOICES)

    def _rank(self) -> str:
        self._told = [self.tell("rank", order=", ".join(self._order))]
        return self._told[0].text
