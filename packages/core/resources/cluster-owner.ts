// Keeps Pulumi from deleting what a cluster still needs.
//
// A component that gets a new name or parent, and no alias, is new to Pulumi. It creates the objects again, which older
// providers do by adopting them, and then deletes the old resources, and with those the objects. An annotation that
// holds the component's URN makes that create a conflict instead. The provider's error shows the key, so that is the cure.
import { local } from "@pulumi/command";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { checkLater, childOptions, type Context, guardedBy, urnOf } from "./component";
import { remember } from "./memory";
import type { Dependency } from "./step";

export const ownerKey = "pulumi-podnet/moved-components-need-aliases";

/** For the objects of a component that installs nothing, which may have no rights beyond them. */
export const ownerAnnotation = ({ parent }: Context): Record<string, Promise<string>> => ({
  [ownerKey]: urnOf(parent),
});

const system = "kube-system";

/**
 * A guard for a component that installs `app`, of which a cluster has room for one. It fails before any other change.
 * @param cure What to do if another stack has installed it.
 */
export function claimCluster(
  context: Context,
  app: string,
  cure = "Remove it there first, or set install to false here",
): pulumi.Output<unknown> {
  const { name, parent } = context;
  const key = `${app}.${ownerKey}`;
  const metadata = { name: system, annotations: { [key]: urnOf(parent) } };
  const afterWarning = childOptions(guardedBy(context, warnOfOwner(context, app, key, cure)));
  return new k8s.core.v1.NamespacePatch(
    `${name}/${app}-owner`,
    { metadata },
    { ...afterWarning, retainOnDelete: false },
  ).urn;
}

/** A conflict does not show the annotation's value, so this names the owner just before. */
function warnOfOwner({ name, parent }: Context, app: string, key: string, cure: string): pulumi.Output<unknown> {
  // An empty patch keeps what the Namespace held when this component was new. An alias changes nothing of that.
  const first = new k8s.core.v1.NamespacePatch(`${name}/${app}-cluster`, { metadata: { name: system } }, { parent });
  const ownerIn = ({ metadata }: { metadata: pulumi.Output<{ annotations?: Record<string, string> }> }) =>
    metadata.apply(({ annotations }) => annotations?.[key]);

  return pulumi.all([ownerIn(first), urnOf(parent)]).apply(([found, own]) => {
    if (found === undefined || found === own) return undefined;
    // That owner may have gone since. Only now is there surely a cluster to read from.
    return ownerIn(k8s.core.v1.Namespace.get(`${name}/${app}-owner`, system, { parent })).apply(async (owner) => {
      if (owner !== found) return;
      await pulumi.log.warn(
        `On this cluster, ${app} belongs to ${owner}. ${cure}. ` +
          "If that is this component's old place, revert the move and run `up`, then move it with aliases. " +
          `If that stack is gone, remove the annotation ${key} from the Namespace ${system}.`,
        parent,
      );
    });
  });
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
