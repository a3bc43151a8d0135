// Keeps Pulumi from deleting what a cluster still needs.
//
// A component that gets a new name or parent, and no alias, is new to Pulumi. It creates the objects again, which older
// providers do by adopting them, and then deletes the old resources, and with those the objects. An annotation that
// holds the component's URN makes that create a conflict instead. The provider's error shows the key, so that is the cure.
import { local } from "@pulumi/command";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { digest } from "../checksum";
import { checkLater, childOptions, type Context, urnOf } from "./component";
import { remember } from "./memory";
import type { Dependency } from "./step";

const ownerKey = "pulumi-podnet/moved-components-need-aliases";

/** The API server takes 128 bytes, and a digest follows. */
const longestManager = 100;

type Annotations = Record<string, pulumi.Input<string>>;

/** For the objects of a component that installs nothing, which may have no rights beyond them. */
export const ownerAnnotation = ({ parent }: Context): Annotations => ({ [ownerKey]: urnOf(parent) });

/** A guard for a component that installs `app`, of which a cluster has room for one. It fails before any other change. */
export function claimCluster({ name, parent }: Context, app: string): pulumi.Output<unknown> {
  const annotate = (role: string, annotations: Annotations, opts: pulumi.CustomResourceOptions) =>
    new k8s.core.v1.NamespacePatch(
      `${name}/${app}-${role}`,
      { metadata: { name: "kube-system", annotations } },
      { parent, retainOnDelete: false, ...opts },
    );

  // A conflict shows no values, but it names the field manager. So another stack meets this one first, and is told ours.
  // The manager follows a rename, and the value must not, or the new manager would conflict with the old.
  const stack = `${pulumi.getProject()}/${pulumi.getStack()}`;
  const stackKey = `${app}.pulumi-podnet/installed-by`;
  const manager = urnOf(parent).then((urn) => `${stack.slice(0, longestManager)} ${digest(urn)}`);
  const byStack = annotate(
    "stack",
    { [stackKey]: stack, "pulumi.com/patchFieldManager": manager },
    { ignoreChanges: [`metadata.annotations["${stackKey}"]`] },
  );
  return annotate("owner", { [`${app}.${ownerKey}`]: urnOf(parent) }, { dependsOn: byStack }).urn;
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
