import { setTimeout as sleep } from "node:timers/promises";

/** Looks until what it sees is settled or the time is up, and returns the last sight. It looks at least once. */
export async function poll<Sight>(
  seconds: number,
  look: () => Promise<Sight>,
  isSettled: (sight: Sight) => boolean,
): Promise<Sight> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 100; ; pause = Math.min(pause * 1.5, 2000)) {
    const sight = await look();
    if (isSettled(sight) || Date.now() >= deadline) return sight;
    await sleep(pause);
  }
}
