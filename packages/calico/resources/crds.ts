import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Crd } from "../../core/manifests/crds";
import { plainError } from "../../core/resources/checked";
import { childOptions } from "../../core/resources/component";
import { createRetainedCrds } from "../../core/resources/crds";
import { compactCrds, upstreamCrdNames } from "../manifests/crds";
import { loadCrdFile, parseCrdFile } from "../rules/upstream/crd-file";
import type { Context } from "./context";

/** Upstream's CRDs by name, if the args ask for them. As a guard, it keeps a bad file from changing anything. */
export function loadUpstreamCrds({ spec, parent }: Context): pulumi.Output<Record<string, Crd>> | undefined {
  const { source, location = "", sha256 } = spec.crds;
  if (source !== "file" && source !== "url") return undefined;
  const crds = loadCrdFile(source, location)
    .then((content) => Object.fromEntries(parseCrdFile(content, spec.release, sha256)))
    .catch((error: unknown) => {
      const cure = `Give manifests/crds.yaml of Calico v${spec.version}.`;
      throw plainError(`crds.${source}: ${location} ${(error as Error).message}. ${cure}`, parent);
    });
  return pulumi.output<unknown>(crds);
}

/** The CRDs that the component installs, by name. */
export function createCrds(
  context: Context,
  upstream: pulumi.Output<Record<string, Crd>> | undefined,
): Map<string, pulumi.Resource> {
  const { name: component, spec } = context;
  if (spec.crds.source === "compact") {
    return new Map(
      compactCrds(spec.release).flatMap((crd) =>
        createRetainedCrds(component, [crd], childOptions(context)).map((resource) => [crd.metadata.name, resource]),
      ),
    );
  }
  if (!upstream) return new Map();
  // Upstream's replace the compact ones by force. Under a manager of their own, the compact ones cannot do the reverse.
  const annotations = { "pulumi.com/patchFieldManager": "pulumi-podnet-upstream", "pulumi.com/patchForce": "true" };
  const create = (name: string) => {
    const crd = upstream.apply((all) => all[name] as Crd);
    const metadata = { name, annotations: crd.apply((known) => ({ ...known.metadata.annotations, ...annotations })) };
    return new k8s.apiextensions.v1.CustomResourceDefinitionPatch(
      `${component}/upstream/${name}`,
      { metadata, spec: crd.spec },
      { ...childOptions(context), retainOnDelete: true },
    );
  };
  return new Map(upstreamCrdNames(spec.release).map((name) => [name, create(name)]));
}
