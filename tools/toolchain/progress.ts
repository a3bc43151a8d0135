const quietMs = 1000;
const heartbeatMs = 30_000;

/** Progress goes to stderr, because a shell evaluates the stdout of `npm run -s toolchain`. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Announces a long step, shows that it is still alive, and says how long it took. A quick one passes in silence. */
export async function withProgress<T>(title: string, work: () => Promise<T>): Promise<T> {
  const started = Date.now();
  const elapsed = () => `${Math.round((Date.now() - started) / 1000)} s`;
  const announcement = setTimeout(() => say(`${title} ...`), quietMs);
  const heartbeat = setInterval(() => say(`${title}: still working after ${elapsed()}`), heartbeatMs);
  try {
    const result = await work();
    if (Date.now() - started > quietMs) say(`${title}: done in ${elapsed()}`);
    return result;
  } finally {
    clearTimeout(announcement);
    clearInterval(heartbeat);
  }
}
