import { local, remote } from "@pulumi/command";
import { KubenetMesh, type KubenetNodeArgs } from "pulumi-podnet";

// Put your cloud's server resource here. All that matters is that its address and id are unknown until it exists.
function server(name: string, index: number): KubenetNodeArgs {
  const machine = new local.Command(name, { create: `echo 192.0.2.${index}` });
  // With `instanceId`, a replaced server is set up again, even at the same address.
  return { index, host: machine.stdout, instanceId: machine.id };
}

const servers = { control: server("control", 1), worker: server("worker", 2) };
const mesh = new KubenetMesh("pods", { podCidr: "10.244.0.0/16", serviceCidr: "10.96.0.0/12", nodes: servers });

// `ready` holds the join back until packets flow.
new remote.Command("join", {
  connection: { host: servers.worker.host },
  create: mesh.nodes.worker.ready.apply(() => "kubeadm join --config /etc/kubernetes/join.yaml"),
});

export const { nodes } = mesh;
