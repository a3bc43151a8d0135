import { env, fromField, type PodSpec, privileged } from "../../core/manifests/pods";
import { obstacleFiles } from "../../core/obstacles";
import { hostScript } from "../../core/scripts";
import { runtimeNeeds } from "../plan/host-needs";
import type { MultusSpec } from "../spec";

/** The exit status that comes with a line for each folder that will not do. Any other failure is no answer. */
export const refusal = 65;

export const askingContainer = "ask";

const script = hostScript([...obstacleFiles("multus"), "multus/host/runtime-pod.sh"]);

/** Asks a node's runtime for its folders. An init container does that, so the pod starts only on a node that has passed. */
export const runtimeCheckPod = (spec: MultusSpec, image: string): PodSpec => ({
  hostNetwork: true,
  hostPID: true,
  initContainers: [
    {
      name: askingContainer,
      image,
      command: ["/bin/sh", "-c", 'nsenter -t 1 -m -- /bin/sh -euc "$0" >/dev/termination-log 2>&1', script()],
      env: env({ node: fromField("spec.nodeName"), ...runtimeNeeds(spec), kernel_needs: "", refusal }),
      ...privileged,
    },
  ],
  containers: [{ name: "passed", image, command: ["true"] }],
});
