const heartbeatMs = 30_000;

/** Progress goes to stderr, because a shell evaluates the stdout of `npm run -s toolchain`. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Announces a long step, shows that it is still alive, and says how long it took. */
export async function withProgress<T>(title: string, work: () => Promise<T>): Promise<T> {
  const started = Date.now();
  const elapsed = () => `${Math.round((Date.now() - started) / 1000)} s`;
  say(`${title} ...`);
  const heartbeat = setInterval(() => say(`${title}: still working after ${elapsed()}`), heartbeatMs);
  try {
    const result = await work();
    say(`${title}: done in ${elapsed()}`);
    return result;
  } finally {
    clearInterval(heartbeat);
  }
}
