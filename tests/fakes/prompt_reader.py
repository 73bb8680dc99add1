"""A model for the loopback server that reads prompts from a script."""


def reader(
    listing="",
    checks="none",
    examples=None,
    same="none",
    contradicting="none",
    verdict="",
    again="",
):
    """`examples` gives the answer for each rule, by its wording."""

    def reply(body):
        brief, question = (body["messages"][at]["content"] for at in (0, -1))
        if "Write two replies" in brief:
            return (examples or {}).get(question, "")
        answers = {
            "You list the rules": listing,
            "one sentence of": again,
            "a program can test": checks,
            "You compare two rules": verdict,
            "exactly the same thing": same,
            "contradict each other": contradicting,
        }
        return next((answer for sign, answer in answers.items() if sign in brief), "Hello.")

    return reply
