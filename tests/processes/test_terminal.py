from tests.terminal import Terminal

PAGER = "sed 's/^/paged /'"


def test_a_conversation_asks_follows_up_corrects_and_judges(brain, home):
    brain.add("The garage keypad code is 4417")
    terminal = Terminal(brain, "ask")
    terminal.read_until("brain> ")

    def say(line):
        terminal.type(f"{line}\n")
        return terminal.read_until("\nbrain> ")

    assert "Ask something first" in say("good")
    say("/add The shed padlock code is 2093")
    assert "4417" in say("what is the garage keypad code?")
    assert "2093" in say("and the shed padlock?")
    assert "Replaces" in say("no, 2039")
    assert "2039" in say("shed padlock code")
    assert "Marked good" in say("good")
    terminal.type("\x04")
    terminal.finish()
    assert [file.name for file in home.rglob("*") if file.is_file()] == ["crontab"]


def test_among_namesakes_the_user_picks(brain):
    for day, text in enumerate(("Bisque first", "Cone six"), 1):
        brain.add(text, "--title", "Firing", "--at", f"2026-03-0{day}")
    terminal = Terminal(brain, "show", "firing")
    terminal.read_until("[1-2] ")
    terminal.type("2\n")
    assert "\nBisque first" in terminal.finish()


def test_only_long_output_is_paged_and_matches_are_highlighted(brain):
    long = brain.add("\n".join(f"line {number}" for number in range(40)))
    brain.add("Oil the hinges")
    assert "paged line 39" in Terminal(brain, "show", long, PAGER=PAGER).finish()
    assert "line 39" in Terminal(brain, "show", long, PAGER="no-such-pager").finish()
    short = Terminal(brain, "search", "-n1", "hinge", PAGER=PAGER).finish()
    assert ("paged" in short, "Oil the \x1b[1;33mhinges\x1b[0m" in short) == (False, True)
