import path from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { definitions } from "../../components";
import { InputError } from "../../core/input-error";
import { isRecord } from "../../core/records";
import { formatPath, type Path } from "../../core/report";
import { valueAt } from "../../core/shape";

/** Args by config key. */
export type Imported = ReadonlyMap<string, unknown>;

/** Pulumi takes a record with this one key for an encrypted value. */
function refuseSecureKey(value: unknown, path: Path): void {
  if (typeof value !== "object" || value === null) return;
  const entries = Object.entries(value);
  if (entries.length === 1 && typeof valueAt(value, ["secure"]) === "string")
    throw new InputError(
      `${formatPath(path)}: has only the key secure, which stack config cannot hold. Use --format ts.`,
    );
  for (const [key, inner] of entries) refuseSecureKey(inner, [...path, key]);
}

/** Points an editor at the JSON Schema. The path is relative where the package lies in the project, so that it can be committed. */
function schemaLine(): string {
  const file = path.join(__dirname, "..", "..", "..", "dist", "stack.schema.json");
  const relative = path.relative(process.cwd(), file).replaceAll(path.sep, "/");
  return `# yaml-language-server: $schema=${relative.startsWith("..") ? pathToFileURL(file).href : `./${relative}`}\n`;
}

/** Quoted wherever YAML 1.1 or 1.2 would read text as something else. */
export function toStackConfig(imported: Imported, project: string): string {
  for (const [key, args] of imported) refuseSecureKey(args, [key]);
  const config = Object.fromEntries([...imported].map(([key, args]) => [`${project}:${key}`, args]));
  return schemaLine() + stringify({ config }, { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 });
}

const maxInlineLength = 80;

function literal(value: unknown, indent = ""): string {
  const inner = `${indent}  `;
  const join = (open: string, parts: string[], close: string, padding: string) => {
    const inline = parts.join(", ");
    if (parts.length === 0) return open + close;
    if (indent && inline.length <= maxInlineLength && !inline.includes("\n"))
      return open + padding + inline + padding + close;
    return `${open}\n${parts.map((part) => `${inner}${part},\n`).join("")}${indent}${close}`;
  };
  if (Array.isArray(value))
    return join(
      "[",
      value.map((item) => literal(item, inner)),
      "]",
      "",
    );
  if (!isRecord(value)) return JSON.stringify(value);
  const keyOf = (key: string) => (/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key));
  return join(
    "{",
    Object.entries(value).map(([key, child]) => `${keyOf(key)}: ${literal(child, inner)}`),
    "}",
    " ",
  );
}

/** A program that makes what the ready stack would, under the same names and in the same order. */
export function toTypeScript(imported: Imported): string {
  const made = definitions().filter(({ configKey }) => imported.has(configKey));
  const keys = made.map(({ configKey }) => configKey);
  const statements = made.map(({ className, configKey: key }, position) => {
    const options = position > 0 ? `, { dependsOn: [${keys.slice(0, position).join(", ")}] }` : "";
    const binding = position < keys.length - 1 ? `const ${key} = ` : "";
    return `${binding}new ${className}("${key}", ${literal(imported.get(key))}${options});\n`;
  });
  const classes = made.map(({ className }) => className).sort();
  return [`import { ${classes.join(", ")} } from "pulumi-podnet";\n`, ...statements].join("\n");
}
