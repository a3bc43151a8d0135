import { readFileSync } from "node:fs";
import path from "node:path";
import type { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { RandomId } from "@pulumi/random";
import { nodes, ssh } from "./config";

/** Marks this stack's machines, so that a stack with a copy of its config can neither drain nor reset them. */
export const clusterId = new RandomId("cluster-id", { byteLength: 8 }).hex;

const read = (name: string) => readFileSync(path.join(__dirname, "scripts", `${name}.sh`), "utf8");
const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * The args of a Command that runs scripts/<name>.sh as root on a node, and gives it the verb as `$1`.
 * The script and its variables travel on stdin, which neither `ps` nor an error shows.
 */
export function script(
  node: string,
  name: string,
  variables: Record<string, pulumi.Input<string>> = {},
  verbs: ("create" | "update" | "delete")[] = ["create", "update"],
): remote.CommandArgs {
  const { host, hostKey, ssh: own, instanceId = "", offline } = nodes[node];
  const connection = { ...ssh, ...own, host, hostKey };
  const shell = connection.user === "root" ? "sh" : "sudo -n sh";
  // With the instance among its inputs, a step runs again on a rebuilt machine.
  const stdin = pulumi.output({ cluster_id: clusterId, node, instance: instanceId, ...variables }).apply((known) => {
    const assignments = Object.entries(known).map(([variable, value]) => `${variable}=${quote(value)}`);
    // The braces keep a program from reading the rest of the script as its input.
    return ["{", ...assignments, read("common"), read(name), "} </dev/null"].join("\n");
  });
  // With no command, the provider does not dial.
  const commands = offline ? [] : verbs.map((verb) => [verb, `${shell} -eus ${verb}`] as const);
  return { connection, stdin, addPreviousOutputInEnv: false, ...Object.fromEntries(commands) };
}
