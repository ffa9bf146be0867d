"""Drives a stand-in with its vendor's SDK, and holds both sides' messages to that SDK's types. sdks.rs runs it."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import openai
from google.genai.types import LiveClientMessage, LiveServerMessage, RealtimeInputConfig
from openai.types import live, realtime
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from pydantic import TypeAdapter

KEY = "test-model-key"


def keys(value: Any, path: str = "") -> set[str]:
    """The path of every key that has a value."""
    if isinstance(value, dict):
        return {p for k, v in value.items() if v is not None for p in {f"{path}.{k}"} | keys(v, f"{path}.{k}")}
    return {p for item in value for p in keys(item, path)} if isinstance(value, list | Iterator) else set()


def conforms(message: dict[str, Any], adapter: TypeAdapter[Any]) -> None:
    """The SDK's parameter types drop a key that they do not know, so none may go missing."""
    unknown = keys(message) - keys(adapter.validate_python(message))
    assert not unknown, unknown


def raises(error: type[Exception], action: Callable[[], object]) -> Any:
    try:
        action()
    except error as raised:
        return raised
    raise AssertionError(f"no {error.__name__}")


def chat(url: str, sent: list[dict[str, Any]]) -> None:
    def ask(words: str, key: str = KEY, **more: Any) -> Any:
        client = openai.OpenAI(base_url=url, api_key=key, max_retries=0)
        messages: Any = [{"role": "user", "content": words}]
        with client.chat.completions.stream(model="gpt-test", messages=messages, **more) as stream:
            for event in stream:
                if event.type == "chunk":
                    ChatCompletionChunk.model_validate(event.chunk.to_dict(), strict=True)
            return stream.get_final_completion()

    answer = ask("How much?", stream_options={"include_usage": True})
    assert (answer.choices[0].message.content, answer.usage.total_tokens) == ("That's $3.50.", 1500)
    call = ask("Look at Friday.").choices[0].message.tool_calls[0].function
    assert (call.name, json.loads(call.arguments)) == ("look", {"day": "Friday"})
    raises(openai.AuthenticationError, lambda: ask("Hello?", key="wrong"))
    raises(openai.BadRequestError, lambda: ask("Hello?", extra_body={"max_length": 1}))
    assert raises(openai.RateLimitError, lambda: ask("Are you busy?")).response.headers["retry-after"] == "7"
    assert any(message["role"] == "tool" for request in sent for message in request["messages"])
    for request in sent:
        conforms(request, TypeAdapter(CompletionCreateParamsStreaming))


def openai_socket(ours: Any, theirs: Any) -> Callable[[str, list[Any]], None]:
    def check(_: str, sides: list[Any]) -> None:
        client, server = TypeAdapter(ours), TypeAdapter(theirs)
        for message in sides[0]:
            conforms(message, client)
        for message in sides[1]:
            server.validate_python(message)

    return check


def gemini(_: str, sides: list[Any]) -> None:
    """These types refuse a key that they do not know."""
    for kind, messages in zip([LiveClientMessage, LiveServerMessage], sides, strict=True):
        for message in messages:
            # The SDK sends this key in `setup`, but its type for `setup` leaves it out.
            RealtimeInputConfig.model_validate(message.get("setup", {}).pop("realtimeInputConfig", {}))
            kind.model_validate_json(json.dumps(message))


if __name__ == "__main__":
    name, url, sent = sys.argv[1:]
    checks: dict[str, Callable[[str, list[Any]], None]] = {
        "chat": chat,
        "openai-realtime": openai_socket(realtime.RealtimeClientEventParam, realtime.RealtimeServerEvent),
        "openai-live": openai_socket(live.ClientEventParam, live.ServerEvent),
        "gemini-live": gemini,
    }
    checks[name](url, json.loads(Path(sent).read_text()))
