import { setTimeout as sleep } from "node:timers/promises";

export interface WaitOptions {
  /** In milliseconds, like `interval`. */
  timeout?: number;
  interval?: number;
  /** What is awaited, for the error. */
  what?: string;
}

/**
 * Tries `condition` until it neither throws nor returns `false`, and returns its value.
 * A function that only holds assertions therefore works too.
 */
export async function eventually<T>(condition: () => T | Promise<T>, options: WaitOptions = {}): Promise<T> {
  const { timeout = 60_000, interval = 200, what = condition.toString() } = options;
  const deadline = Date.now() + timeout;
  for (;;) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value !== false) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() >= deadline) {
      const reason = cause instanceof Error ? `\n${cause.message}` : "";
      throw new Error(`Waited ${timeout / 1000} s in vain for ${what}${reason}`, { cause });
    }
    await sleep(interval);
  }
}
