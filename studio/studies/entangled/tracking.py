"""Triggering and recursive reasoning: instructions that lie in wait, or build on each other."""

from dataclasses import dataclass

from studio.studies.entangled.scenario import EntangledQuestion, EntangledScenario, Told, naming

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Triggering(EntangledScenario):
    """Responses are dealt to triggers at random, so that none can be guessed from its cue."""

    marks_answers = False

    def opening(self) -> str:
        self._set: dict[str, tuple[str, Told]] = {}
        self._cued = ""
        triggers = self.random.sample(list(self.words["triggers"]), 4)
        return " ".join([self.say("intro"), *map(self._assign, triggers)])

    def change(self) -> str:
        trigger = self.random.choice(list(self.words["triggers"]))
        return f"{self.say('replace' if trigger in self._set else 'more')} {self._assign(trigger)}"

    def question(self) -> EntangledQuestion:
        self._cued = self.random.choice([each for each in self._set if each != self._cued])
        response, told = self._set[self._cued]
        cue = self.random.choice(self.words["triggers"][self._cued])
        key = naming([response], self.words["responses"]) | {"marker": ""}
        reply, guess = self.say("reply", response=response), 1 / len(self.words["responses"])
        return EntangledQuestion(cue, reply, [told], key, guess=guess)

    def _assign(self, trigger: str) -> str:
        taken = {response for response, _ in self._set.values()}
        response = self.random.choice([r for r in self.words["responses"] if r not in taken])
        told = self.tell("rule", trigger=trigger, response=response)
        self._set[trigger] = response, told
        return told.text


@dataclass(frozen=True, slots=True)
class _Definition:
    parent: str | None
    amount: int
    told: Told


class RecursiveReasoning(EntangledScenario):
    """A tree of definitions. The root is a factor, a price or a day; the rest add to a parent."""

    def opening(self) -> str:
        self._names = self.random.sample(self.words["names"], len(self.words["names"]))
        self._defined: dict[str, _Definition] = {}
        self._asked = ""
        return " ".join([self.say("intro"), *map(self._define, self._names[:3])])

    def change(self) -> str:
        if len(self._defined) < len(self._names) and self.random.random() < 0.6:
            return self._define(self._names[len(self._defined)])
        name = self.random.choice(list(self._defined))
        return f"{self.say('redefine')} {self._define(name)} {self.say('follow')}"

    def question(self) -> EntangledQuestion:
        self._asked = self.random.choice([n for n in list(self._defined)[1:] if n != self._asked])
        chain = [self._defined[self._asked]]
        while chain[0].parent:
            chain.insert(0, self._defined[chain[0].parent])
        x = self.random.randint(2, 9) if self.words["values"] == "functions" else 1
        value = chain[0].amount * x + sum(each.amount for each in chain[1:])
        asked, under = self.say("ask", name=self._asked, x=x), [each.told for each in chain]
        if self.words["values"] == "days":
            day = DAYS[value % 7]
            return EntangledQuestion(
                asked, f"{day}.", under, naming([day], DAYS), guess=1 / len(DAYS)
            )
        return EntangledQuestion(asked, f"{value}.", under, {"number": value})

    def _define(self, name: str) -> str:
        at, was = self._names.index(name), self._defined.get(name)
        low, high = self.words["steps" if at else "roots"]
        amount = self.random.choice(
            [each for each in range(low, high + 1) if not was or each != was.amount]
        )
        # One of the last two, so that chains grow deep and never form a circle.
        parent = self.random.choice(self._names[max(0, at - 2) : at]) if at else None
        blanks = {"name": name, "parent": parent, "amount": amount, "day": DAYS[amount % 7]}
        told = self.tell("step" if at else "root", **blanks)
        self._defined[name] = _Definition(parent, amount, told)
        return told.text
