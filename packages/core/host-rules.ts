// The checks of hosts that go beyond their shape.
import type { Input } from "@pulumi/pulumi";
import { comparableHost } from "./addresses";
import { type HostArgs, mergeSsh, type SshArgs } from "./hosts";
import { pinOf, type Server } from "./pins";
import { duplicates, sortedEntries } from "./records";
import { listWords, type Path, type Report } from "./report";
import { isPending } from "./shape";

/** A node or a bastion as the args have it, and the file that is to pin it. */
export interface Pinning {
  readonly knownHosts: Input<string>;
  readonly server: { readonly [Key in keyof Server]: Input<NonNullable<Server[Key]>> };
  /** Of its `host`. */
  readonly path: Path;
}

/** An offline node is never dialled, so the file may lack it. */
export function pinningsOf(
  name: string,
  { host, hostKey, ssh, offline }: Partial<HostArgs>,
  shared: SshArgs | undefined,
): { node?: Pinning; proxy?: Pinning } {
  const { knownHosts, port, proxy } = mergeSsh(shared, ssh);
  if (knownHosts === undefined || host === undefined || offline) return {};
  return {
    node: { knownHosts, server: { host, port, hostKey }, path: ["nodes", name, "host"] },
    proxy: proxy && {
      knownHosts,
      server: { host: proxy.host, port: proxy.port, hostKey: proxy.hostKey },
      path: [...(ssh?.proxy ? ["nodes", name] : []), "ssh", "proxy", "host"],
    },
  };
}

/** Whether the check of the args can look it up. If not, that is done once its values are known. */
export const isPlain = (pinning: Pinning): pinning is Pinning & { knownHosts: string; server: Server } =>
  ![pinning.knownHosts, ...Object.values(pinning.server)].some(isPending);

function checkPins(nodes: Record<string, Partial<HostArgs>> | undefined, shared: SshArgs | undefined, report: Report) {
  // Nodes share their bastion.
  const seen = new Set<string>();
  for (const [name, node] of sortedEntries(nodes)) {
    const isSound = (key: string) => report.isSound("ssh", key) && report.isSound("nodes", name, "ssh", key);
    if (!isSound("knownHosts") || !isSound("port") || !report.isSound("nodes", name, "hostKey")) continue;
    for (const pinning of Object.values(pinningsOf(name, node, shared)) as (Pinning | undefined)[]) {
      if (!pinning || !isPlain(pinning) || !report.isSound(...pinning.path)) continue;
      const { problem, warning } = pinOf(pinning.knownHosts, pinning.server);
      const finding = JSON.stringify([pinning.path, problem, warning]);
      if (seen.has(finding)) continue;
      seen.add(finding);
      if (problem) report.problem(pinning.path, problem);
      if (warning) report.warn(pinning.path, warning);
    }
  }
}

/** The rules for `nodes` that hold in every component. */
export function checkHosts(
  nodes: Record<string, Partial<HostArgs>> | undefined,
  shared: SshArgs | undefined,
  report: Report,
): void {
  const machines = sortedEntries(nodes).map(([name, node]) => {
    const { port = 22, proxy } = mergeSsh(shared, node.ssh);
    const route = [node.host, port, proxy?.host ?? "", proxy?.port ?? 22].map((part) =>
      typeof part === "string" ? comparableHost(part) : part,
    );
    const isKnown = route.every((part) => typeof part === "string" || typeof part === "number");
    return { name, login: isKnown ? JSON.stringify(route) : undefined };
  });
  for (const [first, ...others] of duplicates(machines, (machine) => machine.login)) {
    const names = listWords(others.map((other) => other.name));
    report.problem(["nodes", first.name, "host"], `is also the host of ${names}. Give each node a machine of its own.`);
  }
  checkPins(nodes, shared, report);
}
