import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "../cluster";
import type { Api } from "../cluster/api";

export interface ReportedPeer {
  peerIP: string;
  type: "NodeMesh" | "GlobalPeer" | "NodePeer";
  state: string;
}

const calico = "/apis/crd.projectcalico.org/v1";

/** A stand-in for the part of calico-node that answers a CalicoNodeStatus. */
export class StatusReporter {
  /** A node for which this returns nothing does not answer. By default, the session to every router is up. */
  sessionsOf: (node: string) => Promise<ReportedPeer[]> | ReportedPeer[] | undefined = () => this.allRouters();
  private readonly stopping = new AbortController();

  constructor(private readonly api: Api) {
    void this.follow();
  }

  stop(): void {
    this.stopping.abort();
  }

  private async allRouters(): Promise<ReportedPeer[]> {
    const { items } = await this.api.request<{ items: { spec: { peerIP?: string } }[] }>("GET", `${calico}/bgppeers`);
    return items.flatMap(({ spec: { peerIP } }) =>
      peerIP ? [{ peerIP: peerIP.replace(/^\[(.*)\]:/, "$1:port:"), type: "GlobalPeer", state: "Established" }] : [],
    );
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    const path = `${calico}/caliconodestatuses`;
    while (!signal.aborted) {
      try {
        for await (const request of this.api.watch<KubeObject & { spec: { node: string }; status?: object }>(
          path,
          signal,
        )) {
          const peersV4 = request.status ? undefined : await this.sessionsOf(request.spec.node);
          const bgp = {
            peersV4,
            numberEstablishedV4: 0,
            numberEstablishedV6: 0,
            numberNotEstablishedV4: 0,
            numberNotEstablishedV6: 0,
          };
          const status = { lastUpdated: new Date().toISOString(), bgp };
          if (peersV4) await this.api.request("PATCH", `${path}/${request.metadata.name}`, { status });
        }
      } catch {
        // The CRD is not there yet, or the request has gone. A new watch starts with all that are left.
        await sleep(300, undefined, { ref: false });
      }
    }
  }
}
