// examples/python as it is, with the lab's hosts and login as its config.
import { expect, it, onTestFinished } from "vitest";
import { repoPath } from "../../../tools/paths";
import { LabMesh } from "../../support/mesh";
import { needsPython } from "../../support/python";
import { linuxRoot, skipped } from "../../support/skip";
import { secret } from "../../support/stack";

it.skipIf(skipped("the Python example", linuxRoot, needsPython))(
  "deploys the Python example, and pods reach each other",
  async () => {
    const mesh = await LabMesh.create({ a: 1, b: 2 }, { program: repoPath("examples", "python") });
    onTestFinished(() => mesh.dispose());
    const { stack } = mesh;

    await stack.configure({ user: "root", sshKey: secret(mesh.lab.ssh.privateKey), nodes: mesh.args.nodes }).up();
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await stack.outputs()).toMatchObject({ addresses: { b: { pod_cidr: "172.18.2.0/24" } } });
    expect((await stack.preview()).changes).toEqual([]);
    expect(stack.stateText()).not.toContain("PRIVATE KEY");
  },
);
