// A stack's resources, as `pulumi stack export` gives them.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { InputError } from "../../core/input-error";
import { mebibyte } from "../../core/limits";
import { isRecord } from "../../core/records";

const maxStateBytes = 256 * mebibyte;

const properties = z.record(z.string(), z.unknown()).default({});

const resource = z.object({
  urn: z.string(),
  type: z.string(),
  parent: z.string().optional(),
  modified: z.string().default(""),
  /** It has been replaced, and waits to be deleted. */
  delete: z.boolean().default(false),
  additionalSecretOutputs: z.array(z.string()).default([]),
  inputs: properties,
  outputs: properties,
});

export type Resource = z.output<typeof resource>;

const exported = z.object({ deployment: z.object({ resources: z.array(resource).default([]) }).nullish() });

/** The key by which Pulumi marks a special value, such as a secret. */
const signature = "4dabf18193072939515e22adb298388d";

const revealSecrets = (_key: string, value: unknown): unknown =>
  isRecord(value) && signature in value && typeof value.plaintext === "string"
    ? JSON.parse(value.plaintext, revealSecrets)
    : value;

/** With secrets in clear, since the logins are among them. */
export async function readState(stack: string | undefined): Promise<Resource[]> {
  const args = ["stack", "export", "--show-secrets", "--non-interactive", ...(stack ? [`--stack=${stack}`] : [])];
  const { stdout } = await promisify(execFile)("pulumi", args, { maxBuffer: maxStateBytes }).catch((error: unknown) => {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    if (code === "ENOENT") throw new InputError("pulumi is not on PATH. `podnet status` reads the stack through it.");
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
      throw new InputError("The stack's state is larger than 256 MiB, the limit. Give the network a stack of its own.");
    throw new InputError(
      `${stderr?.trim() ?? ""}\nThe stack cannot be read. Run this where \`pulumi stack export --show-secrets\` works.`,
    );
  });
  const { deployment } = exported.parse(JSON.parse(stdout, revealSecrets));
  return (deployment?.resources ?? []).filter((one) => !one.delete);
}
