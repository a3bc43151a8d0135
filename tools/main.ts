import { say } from "./toolchain/progress";

/** Runs a script's body. A failure is shown as its message, without a stack trace, and sets the exit status. */
export function main(body: () => Promise<void>): void {
  body().catch((error: unknown) => {
    say(error instanceof Error ? error.message : String(error));
    process.exitCode = 1;
  });
}
