import { withProgress } from "../toolchain/progress";

/** Counts checks and tests together, so that one failure does not hide the others. */
export class Tally {
  passed = 0;
  readonly failures: string[] = [];

  /** Runs a step, and says whether it succeeded. Only its failure is counted. */
  async attempt(title: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      console.error(`${title} failed: ${(error as Error).message}`);
      this.failures.push(title);
      return false;
    }
  }

  /** Runs a check that counts as one test. */
  async check(title: string, work: () => Promise<unknown>): Promise<void> {
    if (await this.attempt(title, () => withProgress(title, work))) this.passed++;
  }

  /** Prints the last lines of a run, and sets its exit status. */
  conclude(): void {
    for (const failure of this.failures) console.log(`Failed: ${failure}`);
    console.log(`${this.passed} passed, ${this.failures.length} failed`);
    if (this.failures.length > 0) process.exitCode = 1;
  }
}
