"""A run's verdict and what changed since the last, wherever they are shown."""

import pytest

from studio.cli.app import main
from studio.gui import places
from tests.fakes.shop import FIXED, open_shop


@pytest.fixture
def second(drive, workspace, chat_server):
    """The first run apologises in 18 of 24 chats, and the second in none."""

    def make():
        open_shop(workspace, chat_server)
        prompts = workspace.prompts
        prompts.save("shop", FIXED)
        made = prompts.create_run(prompts.plan_again("shop")[0])
        return workspace.runs.execute(made.name).name

    return drive.call(make)


def test_a_run_shown_alone_tells_what_changed_and_compares_in_a_click(drive, window, second):
    window.context.go(places.Results(second))
    screen = window.navigator.current
    drive.until(lambda: screen.answer.since.text().startswith("Since “first”, 1 rule got better"))
    card = drive.text(drive.find('Never say "sorry".'))
    assert "↑ Better" in card and "In the last run it broke 18 of 24." in card
    drive.click("Compare")
    drive.until(lambda: "1 rule got better" in screen.comparison.verdict.text())
    first = screen.comparison.rules.cards[0]
    assert "Broke 18 of 24 before, and broke 0 of 24 after" in drive.text(first)
    drive.click(first)
    drive.until(lambda: 'Under “Never say "sorry"”' in drive.text())
    drive.click("Compare")
    drive.until(lambda: screen.showing.runs == (second,) and screen.answer.isVisible())


def test_the_terminal_tells_the_same(second, capsys):
    assert main(["results", second, "--by", "rule"]) == 0
    said = capsys.readouterr().out
    assert "Since “first”, 1 rule got better" in said
    assert "Better. In the last run it broke 18 of 24." in said


@pytest.mark.parametrize("place", [places.Home(), places.Runs()])
def test_a_listed_verdict_follows_a_persons_correction(drive, window, workspace, second, place):
    window.context.go(place)
    drive.until(lambda: "broke 18 of the 24 times" in drive.text())
    call = list(workspace.runs.scores("first"))[1].call.id
    workspace.review.override("first", call, "r2", kept=True)
    drive.until(lambda: "broke 17 of the 24 times" in drive.text())
    workspace.review.withdraw("first", call, "r2")
    drive.until(lambda: "broke 18 of the 24 times" in drive.text())
