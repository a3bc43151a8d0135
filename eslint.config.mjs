import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const packages = path.join(import.meta.dirname, "packages");
const components = readdirSync(packages).filter(
  (folder) => folder !== "core" && existsSync(path.join(packages, folder, "definition.ts")),
);
const consumers = ["policy", "cli", "stack", "plugin"];

// Whatever registers resources lives in a folder called `resources`. All else is pure, so that
// policies, the CLI and property tests can call it without an engine.
const runtime = {
  group: ["@pulumi/*", "!@pulumi/policy", "**/resources", "**/resources/*"],
  allowTypeImports: true,
  message: "Only files in a resources folder may use Pulumi's runtime.",
};

/** The relative paths that lead to these folders or files of packages/. */
const pathsTo = (names) => `^(\\.\\./)+(${names.join("|")})(/|\\.js$|$)`;

const layers = (names) => ({
  regex: pathsTo(names),
  message: "A component imports core only, and core imports no other package.",
});

const throughTheList = {
  regex: pathsTo(components),
  message: "Walk packages/components.ts, and ask each component's definition.",
};

// As a folder, the library is a path of nothing but dots.
const library = {
  regex: "^\\.\\.(/\\.\\.)*(/|/index|/index\\.js)?$",
  message: "The library's index loads Pulumi's runtime. Import the file itself.",
};

const readyStack = {
  regex: "^(\\.\\./)+stack(?!/config-keys$)(/|$)",
  message: "The ready stack loads Pulumi's runtime. Only its config-keys may be imported.",
};

/** The rule for imports does not see `require()`, nor `import()` as an expression or as a type. */
const alsoDynamic = ({ regex, message }) => ({
  selector: `:matches(ImportExpression, TSImportType, CallExpression[callee.name="require"]) Literal[value=/${regex.replaceAll("/", "\\x2f")}/]`,
  message,
});

const restrict = (files, patterns) => ({
  files,
  rules: {
    "@typescript-eslint/no-restricted-imports": ["error", { patterns }],
    "no-restricted-syntax": ["error", ...patterns.filter(({ regex }) => regex).map(alsoDynamic)],
  },
});

const importRules = ["core", ...components].flatMap((folder) => {
  const others = layers([...components, "components", ...consumers].filter((other) => other !== folder));
  return [
    restrict([`packages/${folder}/**`], [others, runtime]),
    restrict([`packages/${folder}/resources/**`, `packages/${folder}/index.ts`], [others]),
  ];
});

const onlyDefinitions = {
  regex: `^\\./(${components.join("|")})(?!/definition$)(/|$)`,
  message: "The list imports nothing of a component but its definition.",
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
  restrict(["packages/components.ts"], [runtime, onlyDefinitions]),
  { files: ["packages/components.ts"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  restrict(["packages/policy/**", "packages/cli/**"], [runtime, throughTheList, library, readyStack]),
  restrict(["packages/stack/**", "packages/plugin/**"], [throughTheList]),
  { files: ["**/*.mjs", "**/*.js"], extends: [tseslint.configs.disableTypeChecked] },
);
