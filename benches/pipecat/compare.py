"""Times Earwitness and Pipecat in one run, with the same caller.

By default there is one call at a time, and the servers take turns on each script, which gets the next
voice and the next noise. It prints a JSON line for each server and script, and then one for each
server over all of its turns.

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


def measure(
    webhooks: dict[str, str], script: Path, voice: str, noise: Path | None, repeat: int
) -> dict[str, tuple[caller.Tally, int]]:
    """Each server's tally on one script, with how many of its answers were off topic."""
    turns, results = caller.load_turns(script, voice), {}
    for name, webhook in webhooks.items():
        settle, tally = SETTLE[name], caller.Tally()
        args = argparse.Namespace(webhook=webhook, token=TOKEN, noise=noise, settle=settle, repeat=repeat)
        asyncio.run(caller.redial(args, turns, tally, 0))
        results[name] = (tally, caller.count_off_topic(tally.answers) if name == "earwitness" else 0)
    return results


def report(name: str, label: str, runs: list[tuple[caller.Tally, int]]) -> None:
    ms = sorted(latency for tally, _ in runs for latency in tally.latencies)
    line: dict[str, object] = {"server": name, "script": label, "replies": len(ms)}
    line |= {key: sum(getattr(tally, key) for tally, _ in runs) for key in ("talked_over", "unanswered")}
    if ms:
        line |= {"p50_ms": round(statistics.median(ms)), "p95_ms": round(ms[int(0.95 * len(ms))])}
    if name == "earwitness":  # Pipecat's replies are scripted
        line |= {"checked": sum(len(tally.answers) for tally, _ in runs), "off_topic": sum(off for _, off in runs)}
    print(json.dumps(line), flush=True)


def one_at_a_time(args: argparse.Namespace) -> None:
    runs: dict[str, list[tuple[caller.Tally, int]]] = {name: [] for name in SETTLE}
    scripts = args.scripts or sorted(HERE.glob("scripts/*.txt"))
    with contextlib.ExitStack() as servers:
        webhooks = {name: servers.enter_context(serving(name, args.binary))[0] for name in SETTLE}
        for script, voice, noise in zip(scripts, itertools.cycle(VOICES), itertools.cycle([None, *args.noise])):
            for name, result in measure(webhooks, script, voice, noise, args.repeat).items():
                runs[name].append(result)
                report(name, f"{script.name}, {voice}, {noise.stem if noise else 'clean'}", [result])
    for name, results in runs.items():
        report(name, "all", results)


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
    parser.add_argument("--scripts", type=Path, nargs="+", default=[], help="[default: all of scripts/]")
    parser.add_argument("--noise", type=Path, nargs="*", default=[], help="8 kHz WAV files; a clean line comes first")
    parser.add_argument("--repeat", type=int, default=1, help="times to make each call")
    args = parser.parse_args()
    if args.calls and max(len(args.scripts), len(args.noise)) > 1:
        parser.error("--calls takes one script and one noise")
    (all_at_once if args.calls else one_at_a_time)(args)


if __name__ == "__main__":
    main()
