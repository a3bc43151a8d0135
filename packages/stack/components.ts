import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { KubenetMesh } from "../kubenet";
import { kubenetShape } from "../kubenet/args/shape";
import { CalicoNetwork } from "../calico";
import { calicoShape } from "../calico/args/shape";
import { ContivNetwork } from "../contiv";
import { contivShape } from "../contiv/args/shape";
import { MultusAttachments } from "../multus";
import { multusShape } from "../multus/args/shape";

/** How the ready stack makes a component from its config key. */
interface StackComponent {
  readonly shape: z.ZodType;
  /** The args are whatever the config holds. The component checks them. */
  readonly create: (
    name: string,
    args: never,
    opts: pulumi.ComponentResourceOptions,
  ) => { resource: pulumi.Resource; outputs: unknown };
}

/** By config key, in the order of deployment: mesh, calico and contiv, and then multus, which wraps a primary network. */
export const components: Record<string, StackComponent> = {
  mesh: {
    shape: kubenetShape,
    create(name, args, opts) {
      const mesh = new KubenetMesh(name, args, opts);
      return { resource: mesh, outputs: { nodes: mesh.nodes, externalPeers: mesh.externalPeers, graph: mesh.graph } };
    },
  },
  calico: {
    shape: calicoShape,
    create(name, args, opts) {
      const calico = new CalicoNetwork(name, args, opts);
      return { resource: calico, outputs: { pools: calico.pools, ready: calico.ready } };
    },
  },
  contiv: {
    shape: contivShape,
    create: (name, args, opts) => {
      const resource = new ContivNetwork(name, args, opts);
      const { apiProxyUrls, apiProxyCertificate, adminPassword } = resource;
      return { resource, outputs: { apiProxyUrls, apiProxyCertificate, adminPassword } };
    },
  },
  multus: {
    shape: multusShape,
    create(name, args, opts) {
      const multus = new MultusAttachments(name, args, opts);
      return { resource: multus, outputs: { attachments: multus.attachments } };
    },
  },
};
