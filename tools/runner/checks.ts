import { readdirSync } from "node:fs";
import path from "node:path";
import { repoPath } from "../paths";
import { run, which } from "../run";
import { requirement, skipped } from "../../test/support/skip";
import { canInstallPackages, ensureSystemPackages } from "../toolchain/system";
import compile from "./compile";
import type { Tally } from "./tally";
import { verifyUnits } from "./units";

/** All that can be checked without running a test. If `isQuick`, it neither builds dist/ nor installs a missing program. */
export async function staticChecks(tally: Tally, { isQuick = false } = {}): Promise<void> {
  const typed = () => tally.check("tsc and ESLint", () => npmProgram("tsx", path.join(__dirname, "typed-checks.ts")));

  /** A check by a program of the system's. */
  const checkWith = (program: string, debianPackage: string, work: () => Promise<unknown>) =>
    tally.attempt(program, async () => {
      if (!which(program) && !isQuick && canInstallPackages()) await ensureSystemPackages([debianPackage]);
      const isOnPath = requirement(which(program) !== undefined, `${program} on PATH`);
      if (!skipped(`the check with ${program}`, isOnPath)) await tally.check(program, work);
    });

  const others = async () => {
    if (!isQuick) await tally.check("The build", compile);
    await tally.check("Prettier", () => npmProgram("prettier", "--check", "--cache", "--log-level=warn", "."));
    await checkWith("shellcheck", "shellcheck", () =>
      run("shellcheck", ["--external-sources", repoPath(".ci", "run"), ...filesIn(repoPath(), /\.sh$/)], {
        cwd: repoPath(),
      }),
    );
    await checkWith("systemd-analyze", "systemd", () =>
      verifyUnits(filesIn(repoPath("packages"), /\.(service|timer)$/)),
    );
  };
  await Promise.all([typed(), others()]);
}

function npmProgram(name: string, ...args: string[]): Promise<string> {
  return run(repoPath("node_modules", ".bin", name), args, { cwd: repoPath() });
}

function filesIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (/^(\..*|node_modules|dist)$/.test(entry.name)) return [];
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(file, pattern);
    return pattern.test(entry.name) ? [file] : [];
  });
}
