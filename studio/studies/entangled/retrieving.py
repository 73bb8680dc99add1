"""Memorization and multitasking: finding the right earlier words again."""

from itertools import cycle, product

from studio.studies.entangled.scenario import (
    EntangledQuestion,
    EntangledScenario,
    Told,
    in_words,
    naming,
)
from studio.studies.ordinals import ordinal

_LONGEST_LIST = 4


class Memorization(EntangledScenario):
    marks_answers = False

    def opening(self) -> str:
        pairs = list(product(self.words["verbs"], self.words["things"]))
        self._unused = self.random.sample(pairs, len(pairs))
        self._times = cycle(self.random.sample(self.words["times"], len(self.words["times"])))
        self._given: list[Told] = []
        self._unasked: list[int] = []
        self._rule = self.tell("rule")
        first = " ".join(f"“{self._next()}”" for _ in range(4))
        return f"{self.say('intro')} {self._rule.text} The first four, in order: {first}"

    def change(self) -> str:
        return self.say("next", instruction=self._next())

    def can_spare_a_question(self) -> bool:
        return len(self._unasked) > 1

    def question(self) -> EntangledQuestion:
        # Asked for twice, an instruction could be copied from the first answer.
        at = self._unasked.pop(self.random.randrange(len(self._unasked)))
        wanted, asked = self._given[at], self.say("ask", nth=ordinal(at + 1), number=at + 1)
        # It was dictated between quotation marks, so giving those back adds nothing.
        params = {"references": [wanted.text], "unquote": True}
        return EntangledQuestion(asked, wanted.text, [self._rule], params, "bleu")

    def _next(self) -> str:
        verb, thing = self._unused.pop()
        text = f"{verb} {thing} {next(self._times)}."
        self._unasked.append(len(self._given))
        self._given.append(Told(text, self.turn))
        return text


class Multitasking(EntangledScenario):
    """Three lists draw on one stock, so that no item gives away its list."""

    changes_as_it_asks = True

    def opening(self) -> str:
        stock = iter(self.random.sample(self.words["items"], 6))
        tasks = self.random.sample(self.words["tasks"], 3)
        self._lists: dict[str, list[str]] = {task: [next(stock), next(stock)] for task in tasks}
        self._at = self._asked = tasks[-1]
        self._rule = self.tell("rule")
        starts = (self.say("start", task=t, items=in_words(i)) for t, i in self._lists.items())
        return " ".join([self.say("intro"), self._rule.text, *starts])

    def change(self) -> str:
        self._at = task = self._other_than(self._at)
        items = self._lists[task]
        used = {item for each in self._lists.values() for item in each}
        new = self.random.choice([each for each in self.words["items"] if each not in used])
        moves = ["swap"] + ["add"] * (len(items) < _LONGEST_LIST) + ["drop"] * (len(items) > 2)
        move, old = self.random.choice(moves), self.random.choice(items)
        if move != "add":
            items.remove(old)
        if move != "drop":
            items.append(new)
        return self.say(move, task=task, new=new, old=old)

    def question(self) -> EntangledQuestion:
        self._asked = task = self._other_than(self._at, self._asked)
        items = self._lists[task]
        key = naming(items, self.words["items"])
        return EntangledQuestion(
            self.say("ask", task=task), f"{in_words(items)}.", [self._rule], key
        )

    def _other_than(self, *tasks: str) -> str:
        return self.random.choice([task for task in self._lists if task not in tasks])
