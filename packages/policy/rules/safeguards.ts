// Protections that a component offers, and lets its user do without.
import { matching } from "../../core/fields";
import { formatPath, listWords } from "../../core/report";
import { declaredPeers } from "../../calico/plan/peers";
import { type Component, kinds } from "../component";
import { type Context, rule } from "../rule";

const except = "name it in this policy's exceptions";

export const requireEncryption = rule({
  name: "require-encryption",
  description: "Pod traffic between nodes is encrypted.",
  enforcementLevel: "advisory",
  kinds: ["KubenetMesh", "CalicoNetwork", "ContivNetwork"],
  checkComponent(component, { covers }) {
    switch (component.kind) {
      case "KubenetMesh":
        return Object.keys(component.spec.zones)
          .filter((zone) => covers(component, zone))
          .map(
            (zone) =>
              `sends traffic in clear over the zone ${zone}. Remove the zone, or add "${component.name}/${zone}" to this policy's exceptions.`,
          );
      case "CalicoNetwork":
        // Absent where the setting is left to whoever installed Calico.
        return component.spec.wireguard === false
          ? [`sends pod traffic in clear. Set wireguard to true, or ${except}.`]
          : [];
      case "ContivNetwork":
        return [`sends pod traffic in clear, as Contiv cannot encrypt. Move to another network, or ${except}.`];
    }
  },
});

function openCalicoSessions(component: Component<"CalicoNetwork">, { covers }: Context): string[] {
  const { bgp, backend } = component.spec;
  const peers = declaredPeers(component.spec)
    .filter(({ path, peer }) => !peer.hasPassword && covers(component, String(path.at(-1))))
    .map(({ path }) => formatPath(path));
  const isMeshOpen = backend === "bird" && bgp.nodeMesh === true && !bgp.hasNodeMeshPassword;
  return [
    ...(peers.length > 0 ? [`has no password for ${listWords(peers)}. Set each peer's password.`] : []),
    ...(isMeshOpen ? ["has no password for its node mesh. Set bgp.nodeMeshPassword."] : []),
  ];
}

export const requireBgpPassword = rule({
  name: "require-bgp-password",
  description: "BGP sessions have a password.",
  enforcementLevel: "advisory",
  kinds: ["CalicoNetwork", "ContivNetwork"],
  checkComponent(component, context) {
    if (component.kind === "CalicoNetwork") return openCalicoSessions(component, context);
    const hasSessions = Object.keys(component.spec.bgpNeighbors).length > 0;
    return hasSessions ? [`has BGP sessions, for which Contiv takes no password. Move to Calico, or ${except}.`] : [];
  },
});

export const requireTyphaTls = rule({
  name: "require-typha-tls",
  description: "Typha, where it runs, serves only clients with a certificate.",
  enforcementLevel: "advisory",
  kinds: ["CalicoNetwork"],
  checkComponent: ({ spec: { typha } }) =>
    typha && !typha.tls
      ? ["runs Typha without TLS, so anyone who reaches it can read the network's data. Set typha.tls."]
      : [],
});

const oldest = (product: string) =>
  matching(/^\d+\.\d+(\.\d+)?$/, 'is not a version. Write it like "3.32" or "3.32.1".')
    .optional()
    .describe(`The oldest release of ${product} that is still allowed.`);

function tooOld(product: string, version: string | undefined, limit: string | undefined): string[] {
  if (version === undefined || limit === undefined) return [];
  const isOlder = version.localeCompare(limit, "en", { numeric: true }) < 0;
  return isOlder ? [`runs ${product} ${version}, and the oldest allowed is ${limit}. Raise its version.`] : [];
}

export const noEndOfLife = rule({
  name: "no-end-of-life",
  description: "No network software is past its end of life.",
  enforcementLevel: "advisory",
  settings: { oldestCalico: oldest("Calico"), oldestMultus: oldest("Multus") },
  kinds: ["CalicoNetwork", "ContivNetwork", "MultusAttachments"],
  checkComponent(component, { settings }) {
    switch (component.kind) {
      case "CalicoNetwork":
        return tooOld("Calico", component.spec.version, settings.oldestCalico);
      case "MultusAttachments":
        return tooOld("Multus", component.spec.multus?.version, settings.oldestMultus);
      case "ContivNetwork":
        return ["runs Contiv, which has had no release since 2018. Move to CalicoNetwork or KubenetMesh."];
    }
  },
});

export const requireVerify = rule({
  name: "require-verify",
  description: "An update ends only once the network works.",
  enforcementLevel: "advisory",
  kinds,
  checkComponent: ({ spec }) =>
    spec.verify ? [] : ["has verify turned off, so a green update does not mean that it works. Remove verify: false."],
});
