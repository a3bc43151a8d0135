// A test that the compiler runs (`tsc --project test`). Each `tie` is one way in which an interface and its shape could
// drift apart, and an `@ts-expect-error` that finds no error is an error itself.
import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { calicoShape } from "../../../packages/calico/args/component";
import type { ContivNodeArgs } from "../../../packages/contiv/args";
import { nodeShape as contivNodeShape } from "../../../packages/contiv/args/nodes";
import { dnsLabel, flag, port } from "../../../packages/core/fields";
import { type HostOptions, hostShape, type SshArgs, type SshProxyArgs, sshShape } from "../../../packages/core/hosts";
import { input, object, record, type Shape } from "../../../packages/core/shape";
import type { KubenetMeshArgs, KubenetZoneArgs } from "../../../packages/kubenet/args";
import { kubenetShape } from "../../../packages/kubenet/args/component";
import type { MultusAttachmentsArgs } from "../../../packages/multus/args";
import { multusShape } from "../../../packages/multus/args/component";

declare function tie<Args>(shape: Shape<Args>): void;

interface Link {
  readonly name: string;
  readonly up?: boolean;
}

const link = object({ name: dnsLabel, up: flag.optional() });
const linkWithLess = object({ name: dnsLabel });
const linkWithMore = object({ ...link.fields, port: port.optional() });

tie<Link>(link);
// @ts-expect-error -- a required key that only the interface has
tie<Link>(object({ up: flag.optional() }));
// @ts-expect-error -- an optional key that only the interface has
tie<Link>(linkWithLess);
// @ts-expect-error -- a key that only the shape has
tie<Link>(linkWithMore);
// @ts-expect-error -- the same, brought in by a spread
tie<HostOptions>(object({ ...hostShape.fields }));

tie<{ link?: Link }>(object({ link: link.optional() }));
// @ts-expect-error -- a nested object lacks a key
tie<{ link?: Link }>(object({ link: linkWithLess.optional() }));
// @ts-expect-error -- a nested object has a key too many
tie<{ link?: Link }>(object({ link: linkWithMore.optional() }));

tie<{ links: Link[] }>(object({ links: z.array(link) }));
// @ts-expect-error -- a list's items lack a key
tie<{ links: Link[] }>(object({ links: z.array(linkWithLess) }));
// @ts-expect-error -- a list's items have a key too many
tie<{ links: Link[] }>(object({ links: z.array(linkWithMore) }));

tie<{ links: Record<string, Link> }>(object({ links: record(dnsLabel, link) }));
// @ts-expect-error -- a record's entries lack a key
tie<{ links: Record<string, Link> }>(object({ links: record(dnsLabel, linkWithLess) }));
// @ts-expect-error -- a record's entries have a key too many
tie<{ links: Record<string, Link> }>(object({ links: record(dnsLabel, linkWithMore) }));

// @ts-expect-error -- required in the interface, optional in the shape
tie<{ up: boolean }>(object({ up: flag.optional() }));
// @ts-expect-error -- optional in the interface, required in the shape
tie<{ up?: boolean }>(object({ up: flag }));
// @ts-expect-error -- another type
tie<{ up: boolean }>(object({ up: port }));

tie<{ mode: "l2" | "l3" }>(object({ mode: z.enum(["l2", "l3"]) }));
// @ts-expect-error -- a choice that only the shape has
tie<{ mode: "l2" | "l3" }>(object({ mode: z.enum(["l2", "l3", "l3s"]) }));

tie<{ port: Input<number> }>(object({ port: input(port) }));
// @ts-expect-error -- the shape would refuse an Output that the interface allows
tie<{ port: Input<number> }>(object({ port }));
// @ts-expect-error -- the shape would let an Output into the spec
tie<{ port: number }>(object({ port: input(port) }));
// @ts-expect-error -- an Input of another type
tie<{ port: Input<number> }>(object({ port: input(dnsLabel) }));

// The real shapes keep their keys in their types.
type With<Args, Changes> = Omit<Args, keyof Changes> & Changes;

tie<With<KubenetMeshArgs, { zones?: Record<string, KubenetZoneArgs> }>>(kubenetShape);
// @ts-expect-error -- a new arg of a zone, with no rule
tie<With<KubenetMeshArgs, { zones?: Record<string, KubenetZoneArgs & { metric?: number }> }>>(kubenetShape);
// @ts-expect-error -- a new arg of the bastion, with no rule
tie<With<SshArgs, { proxy?: SshProxyArgs & { jump?: string } }>>(sshShape);
// @ts-expect-error -- a rule for an arg that is gone
tie<Omit<CalicoNetworkArgs, "ebpf">>(calicoShape);
// @ts-expect-error -- a rule for an arg that is gone
tie<Omit<ContivNodeArgs, "offline">>(contivNodeShape);
// @ts-expect-error -- a new arg, with no rule
tie<MultusAttachmentsArgs & { priority?: number }>(multusShape);
