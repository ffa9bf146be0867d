"""Drives the vendors' stand-ins with the vendors' own SDKs. `make test-sdks` runs it.

Each SDK must be able to make the requests that Earwitness makes, must see the usual refusals as its own errors, and
must find every answer valid by its models, which the vendors generate from their published schemas.
"""

import base64
import io
import math
import struct
import subprocess
import sys
import wave
from collections.abc import Callable
from typing import Any

import openai
from deepgram import DeepgramClient, DeepgramClientEnvironment
from deepgram.listen.v1.types import ListenV1Results
from deepgram.listen.v2.types import ListenV2Connected, ListenV2TurnInfo, ListenV2Warning
from deepgram.types import ListenV1Response
from elevenlabs import ElevenLabs
from openai.types.audio import Transcription, TranscriptionVerbose
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter

KEY = "stand-in-key"
VOICE_ID = "stand1nVoice00000000"
TEXT = "It costs $3.50."
# The stand-ins hear this tone as "seven".
SEVEN = bytes(960) + b"".join(struct.pack("<h", round(49 * math.cos(math.tau * 850 * n / 8000))) for n in range(2400))


def silence(seconds: float) -> bytes:
    return bytes(2 * round(8000 * seconds))


def wav() -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(SEVEN + silence(0.1))
    return file.getvalue()


def valid(model: Any, answer: Any) -> Any:
    """The SDKs build their models without checking them, so the check is made here."""
    fields = answer if isinstance(answer, dict) else answer.model_dump(exclude_unset=True, by_alias=True)
    return TypeAdapter(model).validate_python(fields)


def speech_bytes(rate: int) -> int:
    return rate // 5 + 2 * len(TEXT) * rate // 50


def deepgram(url: str, key: str) -> DeepgramClient:
    socket = url.replace("http", "ws")
    environment = DeepgramClientEnvironment(base=url, production=socket, agent=socket, agent_rest=url)
    return DeepgramClient(api_key=key, environment=environment)


def open_ai(url: str, key: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)


def nova_socket(url: str, key: str) -> None:
    listen = deepgram(url, key).listen.v1
    with listen.connect(model="nova-3", encoding="linear16", sample_rate=8000, interim_results="true") as socket:
        socket.send_keep_alive()
        socket.send_media(silence(0.6) + SEVEN + silence(0.1))
        assert not valid(ListenV1Results, socket.recv()).is_final
        socket.send_finalize()
        final = valid(ListenV1Results, socket.recv())
        assert final.is_final and final.from_finalize and final.channel.alternatives[0].transcript == "seven"
        socket.send_close_stream()


def nova_file(url: str, key: str) -> None:
    media = deepgram(url, key).listen.v1.media
    answer = media.transcribe_file(request=wav(), model="nova-3", punctuate=True, request_options={"max_retries": 0})
    assert valid(ListenV1Response, answer).results.channels[0].alternatives[0].transcript == "seven"


def flux(url: str, key: str) -> None:
    with deepgram(url, key).listen.v2.connect(model="flux-general-en", encoding="linear16", sample_rate=8000) as socket:
        valid(ListenV2Connected, socket.recv())
        socket.send_force_end_turn()
        valid(ListenV2Warning, socket.recv())
        socket.send_media(SEVEN + silence(0.12))
        assert valid(ListenV2TurnInfo, socket.recv()).event == "Update"
        socket.send_force_end_turn()
        turn = valid(ListenV2TurnInfo, socket.recv())
        assert (turn.event, turn.trigger, turn.transcript) == ("EndOfTurn", "manual", "seven")


def gpt_transcription(url: str, key: str) -> None:
    create = open_ai(url, key).audio.transcriptions.create
    answer = create(file=("a.wav", wav()), model="gpt-transcribe", languages=["en"], include=["logprobs"])
    assert valid(Transcription, answer).logprobs[0].token == answer.text == "seven"


def whisper_transcription(url: str, key: str) -> None:
    create = open_ai(url, key).audio.transcriptions.create
    answer = create(file=("a.wav", wav()), model="whisper-1", language="en", response_format="verbose_json")
    assert valid(TranscriptionVerbose, answer).segments[0].text == "seven"


def speech(url: str, key: str) -> None:
    create = open_ai(url, key).audio.speech.create
    audio = create(model="gpt-4o-mini-tts", voice="marin", input=TEXT, response_format="pcm")
    assert len(audio.content) == speech_bytes(24000)


def realtime(url: str, key: str) -> None:
    with open_ai(url, key).realtime.connect(model="gpt-realtime-2.1-mini") as socket:
        socket.response.create(
            response={
                "conversation": "none",
                "input": [],
                "instructions": f'Read this.\n"{TEXT}"',
                "output_modalities": ["audio"],
                "audio": {"output": {"format": {"type": "audio/pcm", "rate": 24000}, "voice": "marin"}},
            }
        )
        audio = b""
        while (event := valid(RealtimeServerEvent, socket.recv())).type != "response.done":
            audio += base64.b64decode(event.delta) if event.type == "response.output_audio.delta" else b""
        assert (len(audio), event.response.output[0].content[0].transcript) == (speech_bytes(24000), TEXT)
        socket.response.create(response={"output_modalities": ["text", "audio"]})
        assert valid(RealtimeServerEvent, socket.recv()).type == "error"


def elevenlabs(url: str, key: str) -> None:
    chunks = ElevenLabs(api_key=key, base_url=url).text_to_speech.stream(
        VOICE_ID,
        text=TEXT,
        model_id="eleven_flash_v2_5",
        language_code="en",
        output_format="pcm_8000",
        request_options={"max_retries": 0},
    )
    assert len(b"".join(chunks)) == speech_bytes(8000)


def status(check: Callable[[str, str], None], url: str, key: str) -> int:
    """The HTTP status in the SDK's error."""
    try:
        check(url, key)
    except Exception as error:
        found = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)
        if found is None:
            raise
        return int(found)
    return 200


def main() -> None:
    checks = [nova_socket, nova_file, flux, gpt_transcription, whisper_transcription, speech, realtime, elevenlabs]
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as stand_in:
        assert stand_in.stdin and stand_in.stdout
        url = stand_in.stdout.readline().strip().rstrip("/")
        for check in checks:
            check(url, KEY)
            assert status(check, url, "wrong-key") == 401
            print(7, file=stand_in.stdin, flush=True)
            stand_in.stdout.readline()
            assert status(check, url, KEY) == 429
            print(f"{check.__name__}: answers are valid; a wrong key and a 429 are the SDK's own errors")
    print(f"{len(checks)} passed, 0 failed")


if __name__ == "__main__":
    main()
