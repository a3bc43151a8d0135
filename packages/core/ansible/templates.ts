// Ansible lists variables with their templates unrendered. Plain references are followed here, and nothing is guessed.
import { InputError } from "../input-error";
import { isRecord, lookUp, textOf } from "../records";
import type { Path } from "../report";
import type { Host, Vars } from "./inventory";

/** Why a value cannot be known. It never holds the value. */
export class Unresolved extends Error {}

export const isSecretName = (name: string): boolean =>
  /^vault_|pass(w|$|_)|pwd$|secret|token|credential|(private|api|access)_?key$|_key$|^key$/i.test(name);

export const hasLogin = (url: string): boolean => /:\/\/[^/]*@|[?&][\w-]*(token|signature|key|sig)=/i.test(url);

/** References can multiply like YAML's aliases. */
const maxSteps = 20_000;
const maxCharacters = 65_536;
const maxDepth = 32;

const reference = /\{\{\s*([a-z_]\w*(?:\.\w+|\[(?:\d+|'[^']*'|"[^"]*")\])*)\s*(?:\|\s*(?:int|bool|string)\s*)?\}\}/gi;
const wholeReference = new RegExp(`^${reference.source}\\s*$`, "i");

const stepsOf = (expression: string): string[] =>
  (expression.match(/'[^']*'|"[^"]*"|\w+/g) ?? []).map((step) => step.replace(/^['"]|['"]$/g, ""));

const childOf = (value: unknown, step: string | number): unknown =>
  typeof value === "object" && value ? lookUp(value as Vars, String(step)) : undefined;

/** One look-up of one host's variable. */
export class Resolver {
  private steps = 0;

  constructor(
    private readonly host: Host,
    /** What references mean where the inventory is silent. */
    private readonly roleDefaults: Vars,
  ) {}

  /** The value at the path. The templates inside a list or a mapping are left for when they are asked for. */
  valueAt(path: Path, depth = 0): unknown {
    return path.reduce<unknown>((value, step) => this.render(childOf(value, step), path, depth), this.host.vars);
  }

  private follow(expression: string, depth: number): unknown {
    const path = stepsOf(expression);
    if (path.some(isSecretName)) throw new Unresolved("is a template that refers to a secret");
    const value =
      expression === "inventory_hostname"
        ? this.host.name || undefined
        : (this.valueAt(path, depth + 1) ?? lookUp(this.roleDefaults, expression));
    if (value === undefined)
      throw new Unresolved(`is a template, and the inventory does not set its ${path.join(".")}`);
    return value;
  }

  private render(value: unknown, path: Path, depth: number): unknown {
    if (++this.steps > maxSteps) throw tooLarge(path);
    if (depth > maxDepth)
      throw new Unresolved(`is a template that refers to itself, or goes more than ${maxDepth} deep`);
    if (isRecord(value) && "__ansible_vault" in value) throw new Unresolved("is a vault value");
    if (isRecord(value) && "__ansible_unsafe" in value) return value.__ansible_unsafe;
    if (typeof value !== "string" || !/\{[{%#]/.test(value)) return value;
    if (/\{[{%#]/.test(value.replace(reference, "")))
      throw new Unresolved("is a template that only Ansible can render");

    const [, whole] = wholeReference.exec(value) ?? [];
    if (whole !== undefined) return this.follow(whole, depth);
    let length = 0;
    return value.replace(reference, (_, expression: string) => {
      const text = textOf(this.follow(expression, depth));
      if (text === undefined) throw new Unresolved("is a template that only Ansible can render");
      length += text.length;
      if (length > maxCharacters) throw tooLarge(path);
      return text;
    });
  }
}

/** The value, or the `Unresolved` that says why it cannot be known. */
export function peek(host: Host, path: Path): unknown {
  try {
    return new Resolver(host, {}).valueAt(path);
  } catch (error) {
    if (error instanceof Unresolved) return error;
    throw error;
  }
}

const tooLarge = (path: Path): InputError =>
  new InputError(`${String(path[0])}: its templates pass the limit of 20,000 references or 64 KiB. Repeat less.`);
