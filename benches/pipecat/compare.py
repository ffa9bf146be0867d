"""Times Earwitness and Pipecat in one run, with the same caller.

By default each server in turn takes one call for each script, which gets the next voice and the next
noise. It prints a JSON line for each server and script, and one for each server over all of its turns.

With --calls, each server in turn has the machine to itself for that many calls at once. It prints a
JSON line for each, with its CPU and memory, and then Pipecat's figures as multiples of ours.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

import caller

HERE = Path(__file__).parent
TOKEN = "test-auth-token"
VOICES = ["en_US-kristin-medium", "en_US-norman-medium", "en_US-bryce-medium", "en_GB-cori-high", "en_US-john-medium"]
# The quiet seconds before a call's first turn. Pipecat loads models for each call.
SETTLE = {"earwitness": 2.0, "pipecat": 8.0}
KEPT = {"PATH", "HOME", "XDG_CACHE_HOME", "SSL_CERT_FILE", "EARWITNESS_MODELS_DIR"}
COMPARED = ["p50_ms", "p95_ms", "cpu_ms_per_call_second", "mib_per_call"]
# Seconds between the first calls, so that their turns do not all end together.
STAGGER = 7.0


class Call(NamedTuple):
    label: str
    turns: list[caller.Turn]
    noise: Path | None


@contextlib.contextmanager
def serving(name: str, binary: Path) -> Iterator[tuple[str, int]]:
    """Runs a server on a free port, with none of the user's settings. Yields its webhook and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    ours = [str(binary), "serve", f"--listen=127.0.0.1:{port}", f"--contract={HERE / 'contract.json'}"]
    engines = "null" if binary.name == "loadtest" else "local"
    command = ours if name == "earwitness" else [sys.executable, str(HERE / "pipecat_server.py"), engines, str(port)]
    env = {key: value for key, value in os.environ.items() if key in KEPT or key.startswith("HF_")}
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile("w+") as log:
        env |= {"TWILIO_AUTH_TOKEN": TOKEN, "EARWITNESS_DATA_DIR": data}
        with subprocess.Popen(command, env=env, stdout=log, stderr=log) as server:
            try:
                while not is_ready(port):
                    if server.poll() is not None:
                        log.seek(0)
                        sys.exit(f"{name} exited:\n{log.read()}")
                    time.sleep(0.3)
                yield f"http://127.0.0.1:{port}/twilio/voice", server.pid
            finally:
                server.terminate()


def is_ready(port: int) -> bool:
    try:
        return bool(urlopen(f"http://127.0.0.1:{port}/readyz"))
    except HTTPError as error:
        return error.code == 404  # Pipecat has no such route
    except URLError:
        return False


async def measure(webhook: str, calls: list[Call], settle: float, args: argparse.Namespace) -> list[caller.Tally]:
    """One server's tally on each call, with `args.lines` of them in progress."""
    lines = asyncio.Semaphore(args.lines)

    async def hold(number: int, call: Call) -> caller.Tally:
        options = argparse.Namespace(webhook=webhook, token=TOKEN, noise=call.noise, settle=settle, repeat=args.repeat)
        tally = caller.Tally()
        async with lines:
            await caller.redial(options, call.turns, tally, STAGGER * number if number < args.lines else 0)
        return tally

    return await asyncio.gather(*itertools.starmap(hold, enumerate(calls)))


def report(name: str, label: str, runs: list[tuple[caller.Tally, int]]) -> None:
    ms = sorted(latency for tally, _ in runs for latency in tally.latencies)
    line: dict[str, object] = {"server": name, "script": label, "replies": len(ms)}
    line |= {key: sum(getattr(tally, key) for tally, _ in runs) for key in ("talked_over", "unanswered")}
    if ms:
        line |= {"p50_ms": round(statistics.median(ms)), "p95_ms": round(ms[int(0.95 * len(ms))])}
    if name == "earwitness":  # Pipecat's replies are scripted
        line |= {"checked": sum(len(tally.answers) for tally, _ in runs), "off_topic": sum(off for _, off in runs)}
    print(json.dumps(line), flush=True)


def each_script(args: argparse.Namespace) -> None:
    scripts = args.scripts or sorted(HERE.glob("scripts/*.txt"))
    calls = [
        Call(f"{script.name}, {voice}, {noise.stem if noise else 'clean'}", caller.load_turns(script, voice), noise)
        for script, voice, noise in zip(scripts, itertools.cycle(VOICES), itertools.cycle([None, *args.noise]))
    ]
    for name, settle in SETTLE.items():
        with serving(name, args.binary) as (webhook, _):
            tallies = asyncio.run(measure(webhook, calls, settle, args))
        runs = [(tally, caller.count_off_topic(tally.answers) if name == "earwitness" else 0) for tally in tallies]
        for call, run in zip(calls, runs, strict=True):
            report(name, call.label, [run])
        report(name, "all", runs)


def all_at_once(args: argparse.Namespace) -> None:
    options = [f"--calls={args.calls}", f"--repeat={args.repeat}"]
    options += [f"--script={script}" for script in args.scripts] + [f"--noise={noise}" for noise in args.noise]
    lines = []
    for name, settle in SETTLE.items():
        with serving(name, args.binary) as (webhook, pid):
            command = [sys.executable, str(HERE / "caller.py"), webhook, f"--pid={pid}", f"--settle={settle}"]
            line = {"server": name} | json.loads(subprocess.check_output(command + options))
        if name == "pipecat" or args.binary.name == "loadtest":  # scripted replies, or a hum
            del line["checked"], line["off_topic"]
        print(json.dumps(line), flush=True)
        lines.append(line)
    ours, theirs = lines
    ratios = {key: round(theirs[key] / ours[key], 1) for key in COMPARED if ours.get(key) and key in theirs}
    print(json.dumps({"server": "pipecat / earwitness"} | ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="earwitness; or loadtest, to give both engines that cost nothing")
    parser.add_argument("--calls", type=int, help="calls at once, all with one script [default: callee.txt]")
    parser.add_argument("--lines", type=int, default=1, help="without --calls, how many scripts are played at once")
    parser.add_argument("--scripts", type=Path, nargs="+", default=[], help="[default: all of scripts/]")
    parser.add_argument("--noise", type=Path, nargs="*", default=[], help="8 kHz WAV files; a clean line comes first")
    parser.add_argument("--repeat", type=int, default=1, help="times to make each call")
    args = parser.parse_args()
    if args.calls and max(len(args.scripts), len(args.noise)) > 1:
        parser.error("--calls takes one script and one noise")
    (all_at_once if args.calls else each_script)(args)


if __name__ == "__main__":
    main()
