import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const components = ["kubenet", "calico", "contiv", "multus"];
const consumers = ["policy", "cli", "stack"];

// Whatever registers resources lives in a folder called `resources`. All else is pure, so that
// policies, the CLI and property tests can call it without an engine.
const runtime = {
  group: ["@pulumi/*", "!@pulumi/policy", "**/resources", "**/resources/*"],
  allowTypeImports: true,
  message: "Only files in a resources folder may use Pulumi's runtime.",
};

const layers = (folders) => ({
  regex: `^(\\.\\./)+(${folders.join("|")})(/|$)`,
  message: "A component imports core only, and core imports no other package.",
});

const restrict = (files, patterns) => ({
  files,
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
});

const importRules = ["core", ...components].flatMap((folder) => {
  const others = layers([...components, ...consumers].filter((other) => other !== folder));
  return [
    restrict([`packages/${folder}/**`], [others, runtime]),
    restrict([`packages/${folder}/resources/**`, `packages/${folder}/index.ts`], [others]),
  ];
});

const componentIndexes = {
  regex: `^(\\.\\./)+(index|${components.join("|")})$`,
  allowTypeImports: true,
  message: "Import the component's pure file, not its index.",
};

export default defineConfig(
  { ignores: ["dist", "**/node_modules"] },
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: {
      parserOptions: {
        projectService: { allowDefaultProject: ["vitest.config.mts"] },
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true, allowBoolean: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ["examples/**/*.ts"],
    languageOptions: { parserOptions: { projectService: false, project: "test/tsconfig.examples.json" } },
  },
  importRules,
  restrict(["packages/policy/**", "packages/cli/**"], [runtime, componentIndexes]),
  { files: ["**/*.mjs", "**/*.js"], extends: [tseslint.configs.disableTypeChecked] },
);
