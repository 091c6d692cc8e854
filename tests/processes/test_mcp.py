import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from brain_cli.language.pieces import count_tokens
from tests.shell import PROGRAM


@pytest.fixture
def session(brain):
    """Runs a coroutine that is given a function to call tools with, and the client."""

    def run(work, *options):
        async def main():
            server = StdioServerParameters(command=PROGRAM, args=["mcp", *options], env=brain.env)
            async with Client(server) as client:

                async def call(tool, **arguments):
                    result = await client.call_tool(tool, arguments)
                    text = result.content[0].text
                    return {"error": text} if result.is_error else json.loads(text)

                await work(call, client)

        asyncio.run(main())

    return run


def test_an_agents_loop_while_the_command_line_writes(brain, session):
    async def work(call, client):
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            "recall": True, "journal": True, "todos": True, "read": True, "profile": True,
            "remember": False, "record_episode": False,
            "feedback": False, "correct": False,
        }  # fmt: skip
        note = brain.add("Staging runs on port 8080")
        brain.add("Keep answers short", "--kind", "preference")
        assert (await call("recall", query="staging port"))["memories"][0]["id"] == note
        assert (await call("profile"))["memories"][0]["text"] == "Keep answers short"

        asked = {"question": "how do I rotate the logs", "answer": "Run logrotate -f"}
        recorded = await call("record_episode", **asked, tools=["shell"], confidence=0.8)
        await call("feedback", **recorded, verdict="good")
        assert brain.answer("what's the procedure for log rotation?") == "Run logrotate -f"

        await call("correct", memory=note, text="Staging runs on port 9090")
        source = brain.ask("which port is staging on?")["sources"][0]
        assert (source["text"], source["origin"]) == ("Staging runs on port 9090", "agent")
        assert brain.json("undo")["changed"] != [source["id"]]

    session(work)


def test_an_agent_keeps_to_its_scopes_its_budget_and_to_text(brain, session):
    private = brain.add("The safe code is 4711", "--scope", "home")
    brain.add_records(
        ({"text": f"Invoice {n}: " + "paid " * 90} for n in range(9)), "--scope", "work"
    )
    path = str(brain.write("secret.md", "Never read"))

    async def work(call, _):
        assert "4711" not in str(await call("recall", query="safe code"))
        assert "No memory" in (await call("correct", memory=private, text="0000"))["error"]
        assert "empty" in (await call("remember", text=" "))["error"]
        stored = brain.show((await call("remember", text=path))["id"])
        assert (stored["text"], stored["scope"], stored["origin"]) == (path, "work", "agent")
        result = await call("recall", query="invoice", max_tokens=400)
        assert result["left_out"] > 0
        assert count_tokens(json.dumps(result)) <= 440

    session(work, "--scope", "work")


def test_no_passage_gives_away_part_of_a_secret(brain, session):
    token = "eyJ" + "ab-1" * 30 + ".eyJ" + "Zq_7-x" * 150 + "." + "sig-9" * 10
    brain.add("Notes on the deploy. " * 20 + f"Use {token} for the deploy.")

    async def work(call, _):
        for query in ("deploy", "Zq 7 x", "sig 9"):
            shown = json.dumps(await call("recall", query=query))
            assert "[secret]" in shown or "Notes on" in shown
            assert "Zq_7" not in shown and "sig-9" not in shown

    session(work)


def test_an_agent_finds_characters_a_period_to_dos_and_lines_in_its_scope(brain, session):
    note = brain.add("Deploy\nfirst drain\nthen ECONNRESET\n- [ ] rotate the key", "--at", "3d")
    hidden = brain.add("todo: ECONNRESET at home", "--scope", "home")

    async def work(call, _):
        (hit,) = (await call("recall", query="connres", exact=True))["memories"]
        assert (hit["id"], hit["line"]) == (note, "3")
        (lines,) = (await call("read", memory=note, first_line=2, last_line=3))["memories"]
        assert lines["text"] == "first drain\nthen ECONNRESET"
        assert "error" in await call("read", memory=hidden)
        assert (await call("todos"))["memories"] == [{"id": note, "text": "rotate the key"}]
        assert [m["id"] for m in (await call("journal"))["memories"]] == [note]
        assert (await call("journal", since="yesterday"))["memories"] == []

    session(work)
