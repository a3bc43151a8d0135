import { defineConfig, type Plugin, type TestProjectInlineConfiguration } from "vitest/config";
import type { ProjectConfig } from "vitest/node";

const minute = 60_000;

/** Node's own `require` cannot read TypeScript, so the list of components gets one that goes through Vite. */
const requireDefinitions: Plugin = {
  name: "require-definitions",
  enforce: "pre",
  transform(code, file) {
    if (!file.endsWith("/packages/components.ts")) return undefined;
    const modules = 'import.meta.glob("./*/definition.ts", { eager: true })';
    return `const require = (name) => ${modules}[name + ".ts"]; ${code}`;
  },
};

function tier(name: string, timeout: number, options: ProjectConfig): TestProjectInlineConfiguration {
  return {
    plugins: [requireDefinitions],
    test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout, ...options },
  };
}

// These tiers run the compiled package, as users do.
const compile = { globalSetup: ["tools/runner/compile.ts"] };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      // A worker loads the library once for all its files, so a unit test must undo what it stubs, and cannot use vi.mock.
      tier("unit", minute, { isolate: false }),
      tier("engine", 5 * minute, compile),
      tier("lab", 10 * minute, compile),
      tier("vm", 20 * minute, compile),
    ],
  },
});
