import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";

/**
 * A plugin gets each provider as a bare reference. The checks of the live cluster need the settings of the Kubernetes
 * provider, so this reads that resource back from the engine.
 */
export function withKnownProviders(options: pulumi.ComponentResourceOptions): pulumi.ComponentResourceOptions {
  const providers = options.providers as Record<string, pulumi.ProviderResource | undefined>;
  const reference = providers.kubernetes;
  if (!reference || "kubeconfig" in reference) return options;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a mesh alone never waits for this SDK
  const { Provider } = require("@pulumi/kubernetes") as typeof k8s;
  return {
    ...options,
    providers: { ...providers, kubernetes: new Provider("kubernetes", undefined, { urn: reference.urn as never }) },
  };
}
