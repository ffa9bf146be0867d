"""Lists and calls every tool of `earwitness mcp` with the official Python SDK. Run it with `make test-mcp`."""

import asyncio
import os
import sys
import tempfile
from typing import Any

from mcp import Client, StdioServerParameters

DOCUMENT = {
    "contract": {"goal": "deploy", "require": {"approved": True}},
    "referenceDate": "2027-03-01",
    "connection": "completed",
    "utterances": [
        {"id": "q", "source": "caller", "text": "May I deploy?", "t": 0},
        {"id": "a", "source": "callee", "text": "No, don't do it.", "t": 2000},
    ],
}


async def check(client: Client) -> None:
    uncalled = {tool.name for tool in (await client.list_tools()).tools}
    progress: list[float] = []

    async def on_progress(done: float, total: float | None, message: str | None) -> None:
        progress.append(done)

    async def call(name: str, **arguments: Any) -> Any:
        result = await client.call_tool(name, arguments, progress_callback=on_progress)
        assert not result.is_error, result.content
        uncalled.discard(name)
        print("ok:", name)
        return result.structured_content

    scenarios = (await call("list_scenarios"))["items"]
    assert "restaurant-reservation-en" in [scenario["id"] for scenario in scenarios]
    played = await call("simulate_call", scenario="restaurant-reservation-en", seed=1)
    assert played["complete"] and not played["falseCompletion"]
    assert (await call("verify_transcript", **DOCUMENT))["open"]["approved"]["reason"] == "declined"
    assert (await call("list_calls"))["items"][-1]["callId"] == played["callId"]
    assert (await call("inspect_call", callId=played["callId"]))["fields"] == played["fields"]
    assert (await call("inspect_call", callId=played["callId"], at="00:00.100"))["verified"] == {}
    draft = await call("place_call", to="sim:restaurant-reservation-en")
    assert (await call("text_me", body="The build is green.", waitSeconds=5))["reply"]
    assert (await call("call_me", question="May I deploy to production?", approve=True))["approved"]
    assert len(progress) > 1 and progress == sorted(set(progress)), progress
    assert (await call("inspect_call", callId=draft["callId"]))["status"] == "draft"
    assert not uncalled, uncalled


async def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as data:
        models = {name: value for name, value in os.environ.items() if name == "EARWITNESS_MODELS_DIR"}
        env = {"EARWITNESS_DATA_DIR": data, **models}
        async with Client(StdioServerParameters(command=binary, args=["mcp", "--to", "sim:owner"], env=env)) as client:
            await check(client)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
