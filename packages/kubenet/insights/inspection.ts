import { z } from "zod";
import { type Inspection, inspectionScript } from "../../core/insights/inspection";
import { entryOf } from "../../core/records";
import { cniFile } from "../plan/cni";
import type { KubenetSpec } from "../spec";

/** What `kubenet status --json` prints, as far as it is read here. */
const hostStatus = z.object({
  faults: z.array(z.string()),
  peers: z.record(z.string(), z.object({ state: z.string() })),
});

export const inspection: Inspection<KubenetSpec> = {
  script: inspectionScript(
    "core/host/cni-configs.sh",
    "core/host/runtime.sh",
    "core/host/programs.sh",
    ...["names", "plugins", "fingerprints", "inspect"].map((name) => `kubenet/host/${name}.sh`),
  ),
  variablesOf: (spec) => (node) => ({
    leave_to_ansible: entryOf(spec.nodes, node).leaveToAnsible,
    cni_file: cniFile(spec),
    cni_bin_dir: spec.cniBinDir,
  }),
  read(answer) {
    const json = /^status (.*)$/m.exec(answer)?.[1];
    const { faults, peers } = json ? hostStatus.parse(JSON.parse(json)) : { faults: [], peers: {} };
    const peersThatAre = (wanted: string) =>
      Object.entries<{ state: string }>(peers).flatMap(([peer, { state }]) => (state === wanted ? peer : []));
    return {
      faults: [
        ...faults,
        ...peersThatAre("no-fallback").map((peer) => `the tunnel to fall back on to ${peer} is dead`),
      ],
      deadPeers: peersThatAre("down"),
      confirmed: /^rollout (un)?confirmed$/m.test(answer) ? /^rollout confirmed$/m.test(answer) : undefined,
    };
  },
};
