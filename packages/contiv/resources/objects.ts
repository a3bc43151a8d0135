import * as pulumi from "@pulumi/pulumi";
import type { Dependency } from "../../core/resources/step";
import { componentType } from "../../core/summary";
import type { ContivObject } from "../plan";
import { scripts } from "./scripts";
import type { Context } from "./context";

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
export function createObjects(context: Context, netmaster: pulumi.Resource): Dependency[] {
  const { name, parent, spec, paths, leadHost } = context;
  const { objects } = context.plan;
  const lastSteps = new Map<string, Dependency>();
  for (const object of objects) {
    const { kind, key, id, body, after } = object;
    const resource = new pulumi.ComponentResource(componentType(classNames[kind]), `${name}/${key}`, body, { parent });
    const address = { kind, key, netmaster_port: spec.ports.netmaster, client_port: spec.ports.etcdClient };
    const [script, own] =
      kind === "globals"
        ? [scripts.applyGlobals, {}]
        : [scripts.applyObject, { pools: JSON.stringify(poolsOn(object, objects)) }];
    const variables = { ...address, body: JSON.stringify(body), ...own };
    const dependsOn = [netmaster, ...after.flatMap((other) => lastSteps.get(other) ?? [])];
    const options = { parent: resource, dependsOn };
    const apply = leadHost.step(`${id}/apply`, { script, variables, timeoutSeconds: 400 }, options);
    apply.answer.apply((notice) => notice && pulumi.log.info(notice, resource));
    const removal = { script: scripts.removeObject, variables: { ...paths, ...address }, timeoutSeconds: 400 };
    // On destroy the objects stay in etcd's data, or go with it. Pods such as DNS would block their deletion.
    const last =
      kind === "globals"
        ? apply
        : leadHost.cleanup(apply, `${id}/remove`, removal, { ...options, deletedWith: parent });
    lastSteps.set(id, last.passed);
  }
  return [...lastSteps.values()];
}
