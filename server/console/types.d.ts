// The parts of the API's JSON that the console reads. /openapi.json and docs/events.md have the rest.

type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
type Child = Node | string | false | null | undefined;
type Source = "caller" | "callee";
type Tone = "good" | "warn" | "bad" | "live" | "plain";

interface Page<T> {
  items: T[];
  next?: string | null;
}

interface Contract {
  goal: string;
  language: string;
  target?: { name?: string; phone?: string; scenario?: string };
  input?: Record<string, Json>;
  require?: Record<string, boolean>;
  constraints?: Record<string, Record<string, Json>>;
  permissions?: Record<string, boolean>;
  budget?: { maxDurationMs?: number; maxTurns?: number; maxCostUsd?: number };
  confirmation?: string;
  fields?: Record<string, Json>;
  intake?: { purpose: string; fields: { question: string }[] };
}

interface Span {
  startMs: number;
  endMs: number;
}

interface Evidence {
  field: string;
  value: Json;
  source: Source;
  utteranceId: string;
  transcript: string;
  span: string;
  explicit: boolean;
  verified: boolean;
  audio?: Span;
  note?: string;
}

interface OpenField {
  reason: string;
  explanation: string;
  values?: Json[];
  question: string;
}

interface Verdict {
  status: string;
  complete: boolean;
  fields: Record<string, Json>;
  currency?: string;
  missing: string[];
  open: Record<string, OpenField>;
  constraints: { violations: { field: string; rule: string; expected: Json }[] };
  evidence: Evidence[];
  history: { field: string; value: Json }[];
  intake: { answers: { label: string; value: string; utteranceId: string }[] };
}

interface Call {
  id: string;
  status: "draft" | "queued" | "dialling" | "live" | "ended";
  direction: "outbound" | "inbound";
  to: string;
  from: string | null;
  contract: Contract;
  options: {
    audio?: boolean;
    record?: boolean;
    redials?: number;
    timezone?: string;
    scheduled?: boolean;
    trial?: boolean;
    metadata?: Json;
  };
  notBefore: string | null;
  attempts: number;
  route: string | null;
  createdAt: string;
  startedAt: string | null;
  endedAt: string | null;
  endReason: string | null;
  result: Verdict | null;
  recorded: boolean;
}

interface Turn extends Partial<Span> {
  turnId: string;
  source: Source;
  text: string;
  second?: string | false;
  keyed?: boolean;
}

interface Trace {
  turnId: string;
  speechEndMs: number;
  transcriptMs: number;
  turnConfirmMs: number;
  playbackStartMs: number;
  ttfaMs: number;
}

type CallEvent = { seq: number; t: number } & (
  | ({ type: "transcript.final" | "transcript.machine" | "transcript.ignored" } & Turn)
  | { type: "turn.trace"; trace: Trace }
  | { type: "agent.speech.ended"; interrupted: boolean; cutOff?: string }
  | { type: "callee.party"; party: string; voids?: string[] }
  | { type: "agent.keys"; keys: string }
  | { type: "agent.changed"; brain: string }
  | { type: "agent.action"; action: string; detail?: string }
  | { type: "alert"; level: string; categories: string[] }
  | { type: "error"; message: string; fatal: boolean }
  | { type: "usage"; usd: number }
  | { type: "call.ended"; reason: string }
  | { type: "call.started" | "do_not_call" | "call.transfer" | "result" }
);

interface Waveform {
  stepMs: number;
  callee: number[];
  caller: number[];
}

interface Verified {
  document: {
    contract: Contract;
    utterances: { id: string; source: Source; text: string; second?: string | false; audio?: Span }[];
  };
  result: Verdict;
  callee?: string;
}

interface Scenario {
  id: string;
  title: string;
  description: string | null;
  brief: string | null;
  difficulty: string;
  language: string;
}

interface Contact {
  name: string;
  phone: string;
  hasPin: boolean;
  callsPerHour: number;
  textsPerHour: number;
}

interface Blocked {
  number: string;
  source: string;
  reason: string | null;
  callId: string | null;
  createdAt: string;
}

interface Finding {
  grade: "pass" | "warn" | "fail";
  check: string;
  finding: string;
  fix: string | null;
}

interface Spread {
  replies: number;
  p50Ms: number;
  p95Ms: number;
}

interface ReplyTimes {
  calls: number;
  truncated: boolean;
  budgetMs: number;
  withinBudget: number;
  reply: Spread;
  recognition: Spread;
  turnEnd: Spread;
  speech: Spread;
  binMs: number;
  histogram: number[];
  periodMs: number;
  series: { start: string; reply: Spread }[];
  slowest: { callId: string; createdAt: string; slowestMs: number }[];
}

/** What a page is opened with. `signal` aborts when it is left. */
interface Visit {
  id: string;
  query: URLSearchParams;
  signal: AbortSignal;
}

// TypeScript has no library for an audio worklet's scope.
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;
declare const sampleRate: number;
