// Checks that ask the cluster themselves, with the credentials of the component's Kubernetes provider.
import * as pulumi from "@pulumi/pulumi";
import { type ClusterAccess, ClusterApi, NoAccess } from "../cluster/api";
import { isRecord } from "../records";
import { Report } from "../report";
import { enforce, plainError } from "./checked";
import { type Context, urnOf } from "./component";
import { ifKnown } from "./outputs";

type Settings = ClusterAccess & { readonly renderYamlToDirectory?: string };

type Setting = pulumi.Input<string | object | undefined>;

const settingNames = ["kubeconfig", "context", "cluster", "renderYamlToDirectory"] as const;

/**
 * Asks the engine. The provider's own object will not do: a plugin has only a reference to it, and a preview takes each
 * setting that it lacks for unknown.
 */
async function stateOf(provider: pulumi.ProviderResource): Promise<pulumi.Inputs> {
  const found: unknown = await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn: await urnOf(provider) });
  return (found as { state: pulumi.Inputs }).state;
}

/** The provider also takes a kubeconfig as an object, and Pulumi YAML makes one of any JSON text. */
const asText = (setting: unknown): unknown => (isRecord(setting) ? JSON.stringify(setting) : setting);

async function providerSettings(component: pulumi.Resource): Promise<pulumi.Inputs> {
  const provider = component.getProvider("kubernetes:core/v1:Pod");
  const state = provider && (await stateOf(provider));
  const settingOf = (name: string): Setting =>
    state ? (state[name] as Setting) : pulumi.runtime.getConfig(`kubernetes:${name}`);
  return Object.fromEntries(settingNames.map((name) => [name, pulumi.output(settingOf(name)).apply(asText)]));
}

async function connect(component: pulumi.Resource): Promise<ClusterApi | undefined> {
  // Under Pulumi's mocks, the kubeconfig at hand is that of a cluster which the program has nothing to do with.
  if (!pulumi.runtime.getEngine()) return undefined;
  const [settings] = await ifKnown(pulumi.output(providerSettings(component)) as pulumi.Output<Settings>);
  return !settings || settings.renderYamlToDirectory ? undefined : ClusterApi.connect(settings);
}

const connections = new WeakMap<pulumi.Resource, Promise<ClusterApi | undefined>>();

function sharedConnection(component: pulumi.Resource): Promise<ClusterApi | undefined> {
  const connection = connections.get(component) ?? connect(component);
  connections.set(component, connection);
  return connection;
}

/** For what is good to know, and on which nothing's safety rests. Undefined if the cluster cannot be asked. */
export const readIfPossible = <Found>(
  { parent }: Context,
  read: (api: ClusterApi) => Promise<Found>,
): Promise<Found | undefined> =>
  sharedConnection(parent)
    .then((api) => api && read(api))
    .catch(() => undefined);

export interface LiveCheck<Known> {
  /** What a warning says was left undone: "the check of BGP sessions". */
  readonly what: string;
  /** The check waits for this. Give what is unknown for as long as the cluster may not exist. */
  readonly after: pulumi.Output<Known>;
  /** Whether it fails, instead of being skipped, where there is no access. */
  readonly isRequired?: boolean;
  readonly run: (api: ClusterApi, report: Report, known: Known) => Promise<void>;
}

/**
 * Runs a check of the live cluster, which fails like that of the args. Without access it is skipped, and says so.
 *
 * @returns A guard with no dependencies, so that a preview and its `up` record the same ones.
 */
export function checkLive<Known>(
  { subject, parent }: Context,
  { what, after, isRequired = false, run }: LiveCheck<Known>,
): pulumi.Output<unknown> {
  async function check(): Promise<Report> {
    const report = new Report();
    const known = await ifKnown(after);
    if (known.length === 0) return report;
    try {
      const api = await sharedConnection(parent);
      if (api) await run(api, report, known[0]);
    } catch (error) {
      const { message } = error as Error;
      if (isRequired || !(error instanceof NoAccess))
        throw plainError(`${subject} could not finish ${what}: ${message}`, parent);
      await pulumi.log.warn(`SKIPPED ${what}, which asks the cluster directly: ${message}.`, parent);
    }
    return report;
  }

  // Only `apply` may throw. Pulumi turns V8's debugger on, which answers an uncaught throw after an `await` by walking
  // every path through the promises that wait for it. With many resources waiting, that takes all memory.
  const conclusion = check().then(
    (report) => () => enforce({ report, spec: report.ok ? true : undefined }, subject, parent),
    (error: unknown) => () => {
      throw error;
    },
  );
  return pulumi.output(conclusion).apply((conclude) => conclude());
}

/**
 * A transform can give the children another provider than the component's. So a check that starts pods first makes
 * sure that it sees the very object that the provider has written.
 */
export async function requireSameCluster(api: ClusterApi, path: string, uid: string | undefined): Promise<void> {
  const found = await api.get<{ metadata: { uid: string } }>(path);
  if (!found || found.metadata.uid !== uid) {
    throw new NoAccess("the component's provider leads to another cluster than that of its resources");
  }
}
