// Speech for the browser's microphone, made by the server's own voice.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

const RATE = 8000;
const HEADER = 44;

/** Writes a WAV file that is quiet for `seconds` and then says `words`. The browser plays it in a loop. */
export async function microphoneFile(server, seconds, words) {
  // The simulated owner says what follows the colon, on the recording's left channel.
  const { id: callId } = await server.api("ask", { to: `sim:owner:${words}`, question: "Is it booked?" });
  await server.ended(callId);
  const log = await (await server.request(`calls/${callId}/events`)).text();
  const events = [...log.matchAll(/^data: ?(.*)$/gm)].map(([, json]) => JSON.parse(json));
  const turns = events.filter(({ type, source }) => type === "transcript.final" && source === "callee");
  const { startMs, endMs } = turns.reduce((longest, turn) => (turn.text.length > longest.text.length ? turn : longest));

  const call = Buffer.from(await (await server.request(`calls/${callId}/recording`)).arrayBuffer());
  const [first, last] = [startMs - 200, endMs + 200].map((ms) => (ms * RATE) / 1000);
  const file = Buffer.alloc(HEADER + 4 * (seconds * RATE + last - first));
  call.copy(file, 0, 0, HEADER);
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(file.length - HEADER, HEADER - 4);
  for (let frame = first; frame < last; frame++) {
    const [sample, place] = [call.readInt16LE(HEADER + 4 * frame), HEADER + 4 * (seconds * RATE + frame - first)];
    file.writeInt16LE(sample, place);
    file.writeInt16LE(sample, place + 2);
  }
  const path = join(server.folder, "microphone.wav");
  writeFileSync(path, file);
  return path;
}
