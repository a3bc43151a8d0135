import * as pulumi from "@pulumi/pulumi";
import { componentType } from "../../core/summary";
import type { ContivObject } from "../plan";
import { scripts } from "./scripts";
import type { Setup } from "./context";

const classNames: Record<ContivObject["kind"], string> = {
  globals: "ContivGlobals",
  tenants: "ContivTenant",
  networks: "ContivSubnet",
  endpointGroups: "ContivEndpointGroup",
  Bgps: "ContivBgpNeighbor",
};

/** The pools of a network's groups, which must fit when the network is replaced with another subnet. */
function poolsOn(network: ContivObject, objects: readonly ContivObject[]): Record<string, unknown> {
  const isOnIt = ({ kind, body }: ContivObject) =>
    kind === "endpointGroups" && network.id === `networks/${body.tenantName ?? ""}:${body.networkName ?? ""}`;
  return Object.fromEntries(
    objects.filter((group) => isOnIt(group) && group.body.ipPool).map(({ key, body }) => [key, body.ipPool]),
  );
}

/** One resource for each of netmaster's objects. Its inputs are the object's fields, for a readable preview. */
export function createObjects(setup: Setup, netmaster: pulumi.Resource): pulumi.Resource[] {
  const { name, parent, spec, leadHost, objects } = setup;
  const lastSteps = new Map<string, pulumi.Resource>();
  for (const object of objects) {
    const { kind, key, id, body, after } = object;
    const resource = new pulumi.ComponentResource(componentType(classNames[kind]), `${name}/${key}`, body, { parent });
    const address = { kind, key, netmaster_port: spec.ports.netmaster };
    const [script, own] =
      kind === "globals"
        ? [scripts.applyGlobals, { client_port: spec.ports.etcdClient }]
        : [scripts.applyObject, { pools: JSON.stringify(poolsOn(object, objects)) }];
    const variables = { ...address, body: JSON.stringify(body), ...own };
    const dependsOn = [netmaster, ...after.flatMap((other) => lastSteps.get(other) ?? [])];
    let last = leadHost.step(
      `${id}/apply`,
      { script, variables, timeoutSeconds: 400 },
      { parent: resource, dependsOn },
    );
    if (kind !== "globals") {
      // On destroy the objects stay in etcd's data, or go with it. Pods such as DNS would block their deletion.
      last = leadHost.cleanup(
        `${id}/remove`,
        { script: scripts.removeObject, variables: address, timeoutSeconds: 400 },
        { parent: resource, dependsOn: [last, ...dependsOn], deletedWith: parent },
      );
    }
    lastSteps.set(id, last);
  }
  return [...lastSteps.values()];
}
