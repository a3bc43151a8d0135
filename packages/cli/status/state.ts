// A stack's resources, as `pulumi stack export` gives them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { InputError } from "../../core/input-error";
import { bytesUpTo, mebibyte } from "../../core/limits";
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

/** Not execFile, whose refusal of a state past the limit needs twice the limit in memory. */
async function exportState(stack: string | undefined): Promise<string> {
  const args = ["stack", "export", "--show-secrets", "--non-interactive", ...(stack ? [`--stack=${stack}`] : [])];
  const pulumi = spawn("pulumi", args, { stdio: ["ignore", "pipe", "pipe"] });
  const [state, complaint] = await Promise.all([
    // Past the limit this closes the pipe, which ends Pulumi.
    bytesUpTo(maxStateBytes, pulumi.stdout),
    text(pulumi.stderr),
    once(pulumi, "close").catch(() => {
      throw new InputError("pulumi cannot be run. Put it on PATH, since `podnet status` reads the stack through it.");
    }),
  ]);
  if (!state)
    throw new InputError("The stack's state is larger than 256 MiB, the limit. Give the network a stack of its own.");
  if (pulumi.exitCode !== 0) {
    throw new InputError(
      `${complaint.trim()}\nThe stack cannot be read. Run this where \`pulumi stack export --show-secrets\` works.`,
    );
  }
  return state.toString();
}

/** With secrets in clear, since the logins are among them. */
export async function readState(stack: string | undefined): Promise<Resource[]> {
  const { deployment } = exported.parse(JSON.parse(await exportState(stack), revealSecrets));
  return (deployment?.resources ?? []).filter((one) => !one.delete);
}
