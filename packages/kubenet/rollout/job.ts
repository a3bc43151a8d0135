// What passes between the mesh's `rollout` Command and the program that it runs.
import { compress, decompress } from "../../core/scripts";
import type { HostAccess } from "../../core/ssh/access";
import type { Roster } from "../plan/roster";
import type { KubenetSpec } from "../spec";

/** The Command's stdin. It has the spec and not the views, which would grow with the square of the nodes. */
export interface Job {
  /** After a kill the hosts may have gone forward, so a revert must be a new job too. */
  readonly attempt: string;
  readonly hostProgram: string;
  readonly spec: KubenetSpec;
  readonly roster: Roster;
  readonly presharedKey?: string;
  /** The nodes that are online and run our host program. */
  readonly hosts: Record<string, HostAccess>;
}

export const writeJob = (job: Job): string => compress(JSON.stringify(job));
export const readJob = (text: string): Job => JSON.parse(decompress(text)) as Job;

/** The Command's stdout has these beside each host's `installed` line. */
export const noticeLine = (node: string, notice: string): string => `notice ${node} ${notice}`;

export function noticesIn(stdout: string): { node: string; notice: string }[] {
  return [...stdout.matchAll(/^notice (\S+) (.*)$/gm)].map(([, node = "", notice = ""]) => ({ node, notice }));
}
