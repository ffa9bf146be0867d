"""Checks the alert rules and the dashboard against a real Prometheus that scrapes a small load run.

Everything runs on loopback, in a temporary folder. It needs `prometheus` and `promtool` on the PATH.
"""

import argparse
import contextlib
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

DEPLOY = Path(__file__).resolve().parent
# What Grafana would put in place of its variables.
VARIABLES = {"$__rate_interval": "2m", "$__range": "5m", "$node": ".*"}
SELECTOR = r"\b(?:earwitness_\w+|process_\w+|up)\b(?:\{.*?\})?"
# Two calls more than the server takes, so that some are refused.
CALLS = 8
ENDINGS = "finish,finish,hang-up,cut,garbage,finish"


def get(url: str, token: str = "") -> bytes:
    request = Request(url, headers={"Authorization": f"Bearer {token}"} if token else {})
    with build_opener(ProxyHandler({})).open(request, timeout=10) as response:
        return response.read()


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@contextlib.contextmanager
def serving(command: list[str], ready_url: str, log: Path, env: dict[str, str]) -> Iterator[None]:
    with log.open("w") as output, subprocess.Popen(command, env=env, stderr=output) as process:
        try:
            for _ in range(300):
                with contextlib.suppress(OSError):
                    get(ready_url)
                    break
                if process.poll() is not None:
                    sys.exit(f"{command[0]} exited:\n{log.read_text()}")
                time.sleep(0.2)
            else:
                sys.exit(f"{command[0]} did not get ready:\n{log.read_text()}")
            yield
        finally:
            process.terminate()


def write_config(folder: Path, server: str, token: str) -> Path:
    """The config that Compose uses, pointed at this run's server."""
    (folder / "token").write_text(token)
    (folder / "alerts.yml").symlink_to(DEPLOY / "prometheus/alerts.yml")
    text = (DEPLOY / "prometheus/prometheus.yml").read_text()
    config = folder / "prometheus.yml"
    config.write_text(text.replace("earwitness:4242", server).replace("/run/secrets/metrics-token", "token"))
    return config


def queries() -> Iterator[str]:
    """The dashboard's and the autoscaler's queries, and each metric that an alert reads."""
    for panel in json.loads((DEPLOY / "grafana/latency.json").read_text())["panels"]:
        for target in panel.get("targets", []):
            yield re.sub(r"\$\w+", lambda variable: VARIABLES[variable[0]], target["expr"])
    yield from re.findall(r"query: (.+)", (DEPLOY / "kubernetes/autoscale.yaml").read_text())
    yield from sorted(set(re.findall(SELECTOR, (DEPLOY / "prometheus/alerts.yml").read_text())))


def has_data(prometheus: str, query: str) -> bool:
    found = json.loads(get(f"http://{prometheus}/api/v1/query?{urlencode({'query': query})}"))["data"]["result"]
    return any(series["value"][1] != "NaN" for series in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loadtest", default="target/release/loadtest", help="the built `loadtest` command")
    loadtest = parser.parse_args().loadtest

    with tempfile.TemporaryDirectory() as temporary, contextlib.ExitStack() as running:
        folder, server, token = Path(temporary), free_address(), secrets.token_hex()
        # The user's own database and accounts stay out of it.
        ours = re.compile(r"EARWITNESS_(?!MODELS_DIR|LOADTEST_CACHE)|TWILIO_|LIVEKIT_|OTEL_")
        env = {name: value for name, value in os.environ.items() if not ours.match(name)}
        env |= {"EARWITNESS_API_TOKEN": token, "TWILIO_AUTH_TOKEN": secrets.token_hex()}
        config = write_config(folder, server, token)
        subprocess.run(["promtool", "check", "config", config], check=True)
        subprocess.run(["promtool", "test", "rules", DEPLOY / "prometheus/alerts_test.yml"], check=True)

        command = [loadtest, "serve", f"--listen={server}", f"--max-calls={CALLS - 2}"]
        running.enter_context(serving(command, f"http://{server}/readyz", folder / "server.log", env))
        prometheus = free_address()
        command = ["prometheus", f"--config.file={config}", f"--web.listen-address={prometheus}"]
        command.append(f"--storage.tsdb.path={folder / 'data'}")
        running.enter_context(serving(command, f"http://{prometheus}/-/ready", folder / "prometheus.log", env))

        # Only the metrics are on trial here, so no reply is too slow.
        command = [loadtest, "replay", f"http://{server}", f"--calls={CALLS}", f"--endings={ENDINGS}", "--settle=12s"]
        subprocess.run([*command, "--allow-refusals", "--budget=1h", "--max-cut-ins=100"], env=env, check=True)

        subprocess.run(["promtool", "check", "metrics"], input=get(f"http://{server}/metrics", token), check=True)
        results = {query: has_data(prometheus, query) for query in queries()}
        for query in (query for query, found in results.items() if not found):
            print(f"No data: {query}")
        print(f"promtool passes the metrics. {sum(results.values())} of {len(results)} queries return data.")
        sys.exit(not all(results.values()))


if __name__ == "__main__":
    main()
