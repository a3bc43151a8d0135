import { createHash } from "node:crypto";
import { env, linuxOnly, onNodes, type PodSpec } from "../../core/manifests/pods";
import { lookUp } from "../../core/records";
import { stableJson } from "../spec/json";
import type { MultusPlan } from "../plan";
import { selectorFor } from "../plan/pod-networks";
import type { MultusSpec, MultusTestPodSpec } from "../spec";

export function testPod(
  spec: MultusSpec,
  plan: MultusPlan,
  { networks, node }: MultusTestPodSpec,
  image: string,
): PodSpec {
  const names = networks.map(({ name }) => name);
  const attachments = names.map((name) => lookUp(plan.attachments, name));
  const devices = attachments.flatMap((attachment) => attachment?.resourceName ?? []);
  const limits = Object.fromEntries(
    devices.map((device) => [device, String(devices.filter((other) => other === device).length)]),
  );
  return {
    nodeSelector: { ...linuxOnly, ...selectorFor(names, spec.attachments) },
    ...(node !== undefined && { affinity: onNodes([node]) }),
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 1,
    containers: [
      {
        name: "multus-test",
        image,
        command: ["sleep", "2147483647"],
        // A pod is wired once, at its start, so a change to its networks must replace it.
        env: env({
          NETWORKS_SHA256: createHash("sha256")
            .update(stableJson([networks, attachments]))
            .digest("hex"),
        }),
        ...(devices.length > 0 && { resources: { limits } }),
      },
    ],
  };
}
