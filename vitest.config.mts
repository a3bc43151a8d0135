import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

const minute = 60_000;

function tier(name: string, timeout: number, globalSetup: string[] = []): TestProjectInlineConfiguration {
  return {
    test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout, globalSetup },
  };
}

// These tiers run the compiled package, as users do.
const compile = ["tools/runner/compile.ts"];

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      tier("unit", minute),
      tier("engine", 5 * minute, compile),
      tier("lab", 10 * minute, compile),
      tier("vm", 20 * minute, compile),
    ],
  },
});
