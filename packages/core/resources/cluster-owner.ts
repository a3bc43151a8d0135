// Keeps Pulumi from deleting what a cluster still needs.
//
// A component that gets a new name or parent, and no alias, is new to Pulumi. It creates the objects again, which older
// providers do by adopting them, and then deletes the old resources, and with those the objects. An annotation that
// holds the component's URN makes that create a conflict instead. The provider's error shows the key, so that is the cure.
import { local } from "@pulumi/command";
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { checkLater, childOptions, type Context, urnOf } from "./component";
import { remember } from "./memory";
import type { Dependency } from "./step";

const ownerKey = "pulumi-podnet/moved-components-need-aliases";

/** For the objects of a component that installs nothing, which may have no rights beyond them. */
export const ownerAnnotation = ({ parent }: Context): Record<string, Promise<string>> => ({
  [ownerKey]: urnOf(parent),
});

/** A guard for a component that installs `app`, of which a cluster has room for one. It fails before any other change. */
export function claimCluster({ name, parent }: Context, app: string): pulumi.Output<unknown> {
  const metadata = { name: "kube-system", annotations: { [`${app}.${ownerKey}`]: urnOf(parent) } };
  return new k8s.core.v1.NamespacePatch(`${name}/${app}-owner`, { metadata }, { parent, retainOnDelete: false }).urn;
}

const recordOf = ({ name }: Context): string => `${name}/installed`;

/** Notes whether `install: false` would delete the workloads. That it would not is true only once they are updated. */
export function recordInstallation(context: Context, workloads: readonly Dependency[], areRetained: boolean): void {
  const stdin = areRetained ? "retained" : "owned";
  new local.Command(recordOf(context), { stdin }, childOptions(context, areRetained ? workloads : []));
}

/** A guard for `install: false`, which says that something else runs the workloads, and so must not delete them. */
export function guardInstallation(context: Context, lossAndCure: string): pulumi.Output<void> {
  const { first } = remember(recordOf(context), "nothing", childOptions(context));
  return checkLater(context, first, (installed, report) => {
    if (installed === "owned") report.problem(["install"], `is false, but this stack runs ${lossAndCure}`);
  });
}
