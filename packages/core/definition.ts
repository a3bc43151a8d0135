import type { z } from "zod";
import type { Role } from "./ansible/role";
import type { Importer } from "./importer";
import type { Audit } from "./insights/audit";
import type { Effects } from "./insights/effects";
import type { Inspection } from "./insights/inspection";
import type { NodeFacts } from "./insights/instance";
import type { Rule } from "./insights/policy";
import type { Ranges } from "./insights/ranges";
import type { GraphFormat, Pair, Tables } from "./insights/tables";
import type { Checked } from "./report";

/**
 * All that is known of a component without Pulumi's runtime. The policies, `podnet` and the ready stack know a component
 * only through this. Where an optional part is missing, whatever asks for it passes the component by.
 *
 * Functions are declared as methods, which lets any component's definition stand in a list of plain `Definition`s.
 */
export interface Definition<Args = unknown, Spec = unknown, Plan = unknown> {
  /** The component's class, which is also the last part of its type token. */
  readonly className: string;
  /** What messages and docs call it, in one word: "Calico". */
  readonly title: string;
  /** Where its `index` is, from which the ready stack loads its class. */
  readonly folder: string;
  /** The key of the ready stack's config that holds its args. */
  readonly configKey: string;
  /** The properties of its class that the ready stack exports. */
  readonly stackOutputs: readonly string[];

  readonly shape: z.ZodType;
  /** Finds every problem of the args, and fills in the defaults. */
  check(args: Args): Checked<Spec>;
  /** For a spec that has passed its checks, like all that follows. */
  plan(spec: Spec): Plan;

  /** The machines that its args name. A component that works only in the cluster has none. */
  nodes?(spec: Spec): Readonly<Record<string, NodeFacts>>;
  /** The addresses that it takes for itself. */
  readonly ranges?: Ranges<Spec>;
  /** Its answers to the policies that ask every component. */
  readonly audit: Audit<Spec>;
  /** The policies that are about it alone, or about hand-written objects of its kinds. */
  readonly policies?: readonly Rule<Spec>[];

  /** What `podnet plan` prints. */
  tables?(spec: Spec): Tables;
  graph?(spec: Spec, format: GraphFormat, deadPairs?: readonly Pair[]): string;
  /** What `podnet status` asks of each host. It is loaded on demand. */
  loadInspection?(): Promise<Inspection<Spec>>;
  /** What `podnet diff` says of a change. */
  readonly effects: Effects<Spec>;
  /** The Ansible role that it replaces. Only `podnet import` needs it, so it is loaded on demand. */
  loadRole?(): Promise<Role>;
  /** How `podnet import` makes its args from Kubernetes objects. It is loaded on demand. */
  loadImporter?(): Promise<Importer>;
}
