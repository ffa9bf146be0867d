"""A ConversationRelay application that books a table, and leaves once Earwitness has the evidence.

pip install websockets
python examples/relay_agent.py &
earwitness --config examples/relay.toml play
"""

import asyncio
import base64
import hmac
import json
from datetime import datetime
from typing import Any

from websockets.asyncio.server import ServerConnection, serve

URL = "ws://127.0.0.1:8765/"
SECRET = b"change me"  # The `secret` in relay.toml.


def is_signed(socket: ServerConnection) -> bool:
    signature = socket.request.headers.get("X-Twilio-Signature", "") if socket.request else ""
    return hmac.compare_digest(signature.encode(), base64.b64encode(hmac.digest(SECRET, URL.encode(), "sha1")))


def answer(words: str, wanted: dict[str, Any], evidence: dict[str, Any]) -> str:
    """Put a model of your own here. This one takes any offer, which the verdict then holds to the constraints."""
    reasons = [field["reason"] for field in evidence["open"].values()]
    if evidence["open"].get("date", {}).get("reason") == "never_mentioned":
        when = datetime.fromisoformat(f"{wanted['date']}T{wanted['time']}")
        return f"I'd like to book a table for {wanted['partySize']} people on {when:%B %-d at %-I:%M %p}."
    if "name" in words.lower():
        return f"The name is {wanted['name']}."
    if "offered" in reasons:
        return "Yes, that works."
    return str(evidence["open"][evidence["missing"][-1]]["question"])


async def call(socket: ServerConnection) -> None:
    if not is_signed(socket):
        return await socket.close(1008)
    info: dict[str, Any] = {}
    async for frame in socket:
        message = json.loads(frame)
        if message["type"] == "info":
            info[message["name"]] = message["value"]
        elif message["type"] == "prompt" and info["evidence"]["missing"]:
            text = answer(message["voicePrompt"], info["contract"]["input"], info["evidence"])
            await socket.send(json.dumps({"type": "text", "token": text, "last": True}))
        elif message["type"] == "prompt":
            await socket.send(json.dumps({"type": "text", "token": "Thank you. Goodbye.", "last": True}))
            await socket.send(json.dumps({"type": "end"}))
    print("verdict:", info.get("verdict", {}).get("status"), flush=True)


async def main() -> None:
    async with serve(call, "127.0.0.1", 8765) as server:
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
