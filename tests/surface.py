"""Prints a line for each thing that a program may rely on, as the importable brain has it.

    python -m tests.surface > tests/fixtures/surface-N.txt

It imports little of brain and nothing of the tests, so that it runs against any release.
"""

import asyncio
import inspect
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

import brain_cli
from brain_cli.cli.app import build

_BRAIN = [sys.executable, "-Pm", "brain_cli"]
# A command, and what it reads. NOTE and EPISODE stand for ids. The last few are of later releases.
_SESSION = """
add "Choir meets on Tuesday in the Old Hall" --title Choir --tag music --at 2026-03-01
add "Choir meets on Tuesday in the Old Hall"
add --format jsonl --source diary < {"text": "Rent is £900", "ref": "rent", "speaker": "Al"}
add --format jsonl --source diary < {"text": "Rent is £950", "ref": "rent", "speaker": "Al"}
add --format jsonl < {"title": "no text"}
add "The Old Hall has a piano. Todo: book it by 1 March 2099" --defer
add --kind preference "Keep answers short"
add notse.md
search "choir" --why -n 3 --history --tag music --since 2026-01 --until 2099 --as-of 2099
search "choir" --scope empty
search --batch < {"query": "choir"}
search --batch < nonsense
ask "which day does choir meet?" --why --no-llm
ask "who is my landlord?"
ask --batch < {"question": "how much is rent?"}
feedback good --episode EPISODE --useful NOTE
feedback --batch < {"episode": "EPISODE", "verdict": "bad"}
correct "Choir meets on Thursday" --episode EPISODE
undo
correct --batch < {"episode": "EPISODE", "text": "Choir meets on Friday"}
edit NOTE --title Singing --tag choir
sleep --dry-run
sleep
show
show NOTE
show zzzzzzzz
show recent
show questions
show profile
show insights
show conflicts
show sources
show log
export all.jsonl
config
config set archive_after_days 365
doctor
daemon status
forget NOTE --dry-run
show tags
show journal
show todos
show today
search --exact piano
review
forget NOTE --yes
"""
_TYPES = {
    "Memory": "id kind text title at tags ref source scope origin status superseded_by question "
    "speaker current_text",
    "Hit": "memory text score line",
    "Answer": "episode question found text confidence model sources nearest values earlier",
    "Filters": "tags kinds sources scopes since until",
}
_FOR_FRONT_ENDS = {"within", "take", "apply_correction", "views", "upkeep"}
# These are keyed by what the store happens to hold.
_BY_CONTENT = {"signals", "memories", "edges", "pending_reasons", "left_out"}


def shape(value, path=""):
    """Each field by its path, and by its type unless it is null."""
    yield path
    if isinstance(value, list):
        for item in value:
            yield from shape(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in () if path.rpartition(".")[2] in _BY_CONTENT else value.items():
            yield from shape(item, f"{path}.{key}")
    elif value is not None:
        yield f"{path} is {type(value).__name__.replace('float', 'int').replace('int', 'number')}"


def flags():
    for name, command in build().commands.items():
        for param in command.params:
            is_flag = getattr(param, "is_flag", False)
            takes = "nothing" if is_flag else "values" if param.multiple else "a value"
            yield from (f"{name} {flag} takes {takes}" for flag in param.opts if flag[0] == "-")


def session(folder, env):
    ids, statuses = {}, []
    for line in _SESSION.strip().splitlines():
        filled = line
        for name, id_ in ids.items():
            filled = filled.replace(name, id_)
        command, _, given = filled.partition(" < ")
        done = subprocess.run(
            [*_BRAIN, *shlex.split(command), "--json"],
            input=given, env=env, cwd=folder, capture_output=True, text=True, check=False,
        )  # fmt: skip
        document = json.loads(done.stdout or "{}")
        if "NOTE" not in ids:
            ids["NOTE"] = document["added"][0]["id"]
        if "episode" in document:
            ids.setdefault("EPISODE", document["episode"])
        # What an earlier release did not have is no promise of its.
        if done.returncode < 2 or line.startswith(("add", "ask", 'search "', "show zz")):
            statuses.append(f"{line} exits {done.returncode}")
            name = " ".join(line.split()[: 2 if line.startswith(("show", "config")) else 1])
            yield from (f"{name} prints {path}" for path in shape(document) if path)
    yield from statuses
    for row in map(json.loads, Path(folder, "all.jsonl").read_text().splitlines()):
        if row.get("line") == "memory":
            yield from (f"export has memory.{key}" for key in row.keys() & _TYPES["Memory"].split())


async def tools(env):
    server = StdioServerParameters(command=_BRAIN[0], args=[*_BRAIN[1:], "mcp"], env=env)
    async with Client(server) as client:
        found = []
        for tool in (await client.list_tools()).tools:
            found.append(f"mcp {tool.name} needs {sorted(tool.input_schema.get('required', []))}")
            found += (f"mcp {tool.name} takes {name}" for name in tool.input_schema["properties"])

        async def call(tool, **arguments):
            document = json.loads((await client.call_tool(tool, arguments)).content[0].text)
            found.extend(f"mcp {tool} returns {path}" for path in shape(document) if path)
            return document

        await call("remember", text="Staging runs on port 8080")
        note = (await call("recall", query="staging port"))["memories"][0]["id"]
        episode = await call("record_episode", question="port?", answer="8080", sources=[note])
        await call("feedback", **episode, verdict="good")
        await call("correct", memory=note, text="Staging runs on port 9090")
        await call("profile")
    return found


def python_names():
    yield from (f"python has {name}" for name in brain_cli.__all__)
    for name, members in _TYPES.items():
        kind = getattr(brain_cli, name)
        known = {*dir(kind), *inspect.signature(kind).parameters}
        yield from (f"python has {name}.{member}" for member in known.intersection(members.split()))
    yield f"python Filters takes {list(inspect.signature(brain_cli.Filters).parameters)}"
    for name, method in inspect.getmembers(brain_cli.Brain, inspect.isfunction):
        if name not in _FOR_FRONT_ENDS and (name[0] != "_" or name == "__init__"):
            params = list(inspect.signature(method).parameters.values())[1:]
            yield f"python Brain.{name} needs {[p.name for p in params if p.default is p.empty]}"
            for number, param in enumerate(params, 1):
                place = "by name" if param.kind == param.KEYWORD_ONLY else f"at {number}"
                yield f"python Brain.{name} takes {param.name} {place}"


def surface():
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {
            "BRAIN_DB": f"{folder}/brain.db", "BRAIN_CONFIG": f"{folder}/config.toml",
            "BRAIN_DAEMON": "0",
        }  # fmt: skip
        return {*flags(), *session(folder, env), *asyncio.run(tools(env)), *python_names()}


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
