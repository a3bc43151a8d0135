import { randomInt } from "node:crypto";
import { eventually } from "./eventually";
import type { Shell } from "./shell";

export interface ReachOptions {
  /** The size of the whole IP packet, which may then not be fragmented: pass an MTU to prove it. */
  size?: number;
  /** The source address or interface. */
  source?: string;
  /** How long to keep trying, in seconds. */
  seconds?: number;
}

/** Whether a ping is answered. A yes comes with the first reply; a no takes `seconds`. */
export async function reaches(from: Shell, address: string, options: ReachOptions = {}): Promise<boolean> {
  const { size, source, seconds = 3 } = options;
  const headers = address.includes(":") ? 48 : 28;
  const { status, output } = await from.attempt([
    ...["ping", "-n", "-c", "1", "-i", "0.2", "-w", String(seconds)],
    ...(size === undefined ? [] : ["-M", "do", "-s", String(size - headers)]),
    ...(source === undefined ? [] : ["-I", source]),
    address,
  ]);
  // A ping that never ran must not pass for a blocked path.
  if (status !== 0 && !/packets transmitted|ping: connect:/.test(output)) {
    throw new Error(`Cannot ping from ${from.name}:\n${output}`);
  }
  return status === 0;
}

export interface PingReport {
  sent: number;
  lost: number;
  /** The longest time between two replies with a lost packet between them; 0 if none was lost. */
  longestGapMs: number;
}

export interface Ping {
  stop(): Promise<PingReport>;
}

/** Starts a steady ping, and returns once it is answered. Counting begins with that first reply. */
export async function startPing(from: Shell, address: string, { intervalMs = 20 } = {}): Promise<Ping> {
  const ping = from.spawn(["ping", "-n", "-D", "-O", "-i", String(intervalMs / 1000), address]);
  try {
    await ping.waitFor(/bytes from/, { timeout: 30_000 });
  } catch (error) {
    await ping.stop();
    throw error;
  }
  return {
    async stop() {
      // A reply to a later packet shows that none of the earlier ones is still in flight.
      const last = readEvents(ping.output()).reduce((highest, { sequence }) => Math.max(highest, sequence), 0);
      const settled = () => readEvents(ping.output()).some((event) => event.answered && event.sequence > last);
      const alive = await eventually(settled, { timeout: 3000, interval: 50 }).catch(() => false);
      const events = readEvents((await ping.stop()).output);
      if (!alive && !events.some(({ sequence }) => sequence > last)) {
        throw new Error(`The ping from ${from.name} had stopped sending:\n${ping.output().slice(-500)}`);
      }
      return summarize(events, alive ? last : last + 1);
    },
  };
}

interface PingEvent {
  time: number;
  sequence: number;
  answered: boolean;
}

function readEvents(output: string): PingEvent[] {
  let highest = 0;
  return [...output.matchAll(/^\[([\d.]+)\] (.*)icmp_seq=(\d+)\s/gm)].map(([, time, text = "", shown]) => {
    // Sequence numbers wrap at 16 bits.
    const sequence = Number(shown) + 65536 * Math.round((highest - Number(shown)) / 65536);
    highest = Math.max(highest, sequence);
    return { time: Number(time) * 1000, sequence, answered: text.includes("bytes from") };
  });
}

function summarize(events: PingEvent[], last: number): PingReport {
  const replies = new Map(events.filter(({ answered }) => answered).map(({ sequence, time }) => [sequence, time]));
  const sequences = [...replies.keys()].sort((a, b) => a - b);
  const counted = sequences.filter((sequence) => sequence <= last);
  const end = events.findLast(({ sequence }) => sequence <= last)?.time ?? 0;
  const longestGapMs = counted.reduce((longest, sequence, i) => {
    const next = sequences[i + 1];
    if (next === sequence + 1 || sequence === last) return longest;
    return Math.max(longest, Math.round((replies.get(next ?? -1) ?? end) - (replies.get(sequence) ?? end)));
  }, 0);
  const sent = last - (counted[0] ?? 1) + 1;
  return { sent, lost: sent - counted.length, longestGapMs };
}

/** Serves TCP on both address families, answering each connection with the client's address. */
async function serveSourceEcho(server: Shell, port: number) {
  const listener = server.spawn([
    "socat",
    "-d",
    "-d",
    `TCP6-LISTEN:${port},ipv6only=0,reuseaddr,fork`,
    "EXEC:printenv SOCAT_PEERADDR",
  ]);
  await listener.waitFor(/listening on/);
  return listener;
}

/** The source address that `server` sees when `client` connects to it, at its own address unless another is given. */
export async function sourceSeenBy(
  server: Shell & { address: string },
  client: Shell,
  address = server.address,
): Promise<string> {
  const port = randomInt(20_000, 30_000);
  const listener = await serveSourceEcho(server, port);
  try {
    const target = address.includes(":") ? `[${address}]` : address;
    return plainAddress(await client.run(["socat", "-T10", "-u", `TCP:${target}:${port},connect-timeout=10`, "-"]));
  } finally {
    await listener.stop();
  }
}

/** socat writes every address as IPv6, in full and in brackets. */
function plainAddress(echoed: string): string {
  const short = new URL(`http://${echoed.trim()}`).hostname.slice(1, -1);
  const mapped = /^::ffff:(\w+):(\w+)$/.exec(short);
  if (!mapped) return short;
  const words = mapped.slice(1).map((word) => parseInt(word, 16));
  return words.flatMap((word) => [word >> 8, word & 255]).join(".");
}
