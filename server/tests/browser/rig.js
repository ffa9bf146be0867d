// The real server with its real models, in an empty folder, and the Chromium on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

const BINARY = resolve(import.meta.dirname, "../../..", process.env.CARGO_TARGET_DIR ?? "target", "debug/earwitness");
const TOKEN = "test-api-token";
/** Long enough for a call in real time on a machine that is busy with other work. */
const PATIENCE_MS = 120_000;
/** None of the developer's own accounts, databases or servers can be reached. */
const SETTINGS = /^(EARWITNESS_(?!MODELS_DIR)|(TWILIO|TELNYX|PLIVO|WAVIX|SINCH|LIVEKIT|OTEL)_)/;
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export class Server {
  folder = mkdtempSync(join(tmpdir(), "earwitness-console-"));
  log = "";
  url = "";
  #env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !SETTINGS.test(name))),
    EARWITNESS_DATA_DIR: join(this.folder, "data"),
    EARWITNESS_API_TOKEN: TOKEN,
    EARWITNESS_OWNER_PHONE: "+12025550143",
  };
  #process;

  async start() {
    this.#process = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0"], { env: this.#env });
    await new Promise((ready, reject) => {
      this.#process.on("error", reject).on("exit", () => reject(new Error(this.log)));
      this.#process.stdout.on("data", (text) => (this.log += text));
      createInterface(this.#process.stderr).on("line", (line) => {
        this.log += `${line}\n`;
        this.url ||= /POST (\S+)\/twilio\/voice/.exec(line)?.[1] ?? "";
        if (line.includes("earwitness console")) ready();
      });
    });
  }

  async stop() {
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
    rmSync(this.folder, { recursive: true });
  }

  /** Runs `earwitness` beside the server, and gives what it prints. */
  run(args, input) {
    return execFileSync(BINARY, args, { env: this.#env, input, encoding: "utf8", stdio: "pipe" }).trim();
  }

  async request(path, body) {
    const how = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${TOKEN}` } };
    const response = await fetch(`${this.url}/v1/${path}`, { ...how, body: JSON.stringify(body) });
    assert(response.ok, `${path}: ${response.status}`);
    return response;
  }

  async api(path, body) {
    return (await this.request(path, body)).json();
  }

  async ended(id) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
      const call = await this.api(`calls/${id}`);
      if (call.result) return call;
    }
    throw new Error(`${id} did not end`);
  }

  async playInText(scenario) {
    return this.ended((await this.api("calls", { to: `sim:${scenario}`, options: { audio: false } })).id);
  }
}

export function launch(...args) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: [...OFFLINE, ...args] });
}

/**
 * Runs `work` in a new browser profile. It fails on a script error, a breach of the content security policy, a request
 * to any other server, or a refusal whose status is not in `refusals`.
 */
export async function visit({ browser, server, signIn = true, refusals = [], ...options }, work) {
  const context = await browser.newContext({ locale: "en-US", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  context.on("request", (request) => new URL(request.url()).origin === server.url || faults.push(request.url()));
  context.on("console", (message) => {
    const isExpected = refusals.some((status) => message.text().includes(`status of ${status}`));
    if (message.type() === "error" && !isExpected) faults.push(message.text());
  });
  const page = await context.newPage();
  try {
    if (signIn) {
      await page.goto(server.run(["console"]));
      await press(page, "Sign in");
      await heading(page, "Calls");
    }
    await work(page, (path) => page.goto(`${server.url}/console/#/${path}`));
  } catch (error) {
    error.message += `\nThe page said:\n${await page.locator("body").innerText()}\n${faults.join("\n")}`;
    throw error;
  } finally {
    await context.close();
  }
  assert.deepEqual(faults, []);
}

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

export const verdictOf = (page) => page.getByRole("region", { name: "Verdict" });

export const heading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
