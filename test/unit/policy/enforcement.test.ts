import { calico, contiv, enforcer, handWritten, mesh, multus, unknown } from "../../support/summaries";
import { describePolicy } from "./cases";

const policy = (name = "db") => handWritten("networking.k8s.io/v1:NetworkPolicy", name, { spec: unknown });

describePolicy("require-policy-enforcer", {
  "finds the policies beside a mesh, before or after it": [
    () => [policy("web"), mesh(), multus(), policy()],
    [
      /^KubenetMesh "mesh" enforces no policies, so nothing heeds NetworkPolicy "db" and NetworkPolicy "web"\. Add a NetworkPolicyEnforcer,/,
    ],
  ],
  "passes an enforcer that comes last": [() => [mesh(), policy(), enforcer()], []],
  "passes a mesh with no policy": [() => [mesh()], []],
  "passes a policy on a network that it does not know": [() => [multus(), policy()], []],
  "passes a network that enforces": [() => [calico(), policy()], []],
  "finds a policy on Contiv, which no enforcer helps": [
    () => [contiv(), enforcer(), policy()],
    [/^ContivNetwork .* does not heed NetworkPolicy "db"\. .*past any enforcer/],
  ],
  "does not take Calico's kind for Kubernetes'": [
    () => [mesh(), handWritten("projectcalico.org/v3:NetworkPolicy", "db", {})],
    [],
  ],
  "does not count another stack's enforcer": [
    () => [{ ...enforcer(), stack: "other" }, mesh(), policy()],
    [/nothing heeds/],
  ],
  "leaves an excepted mesh alone": [() => [mesh(), policy()], [], { exceptions: ["mesh"] }],
  "leaves an excepted policy alone": [() => [mesh(), policy()], [], { exceptions: ["db"] }],
});

describePolicy("one-policy-enforcer", {
  "finds an enforcer after Calico": [
    () => [calico(), enforcer()],
    [/CalicoNetwork "calico" both .* Remove NetworkPolicyEnforcer "enforcer"/],
  ],
  "finds one before Calico": [
    () => [enforcer(), calico()],
    [/^CalicoNetwork .* Remove NetworkPolicyEnforcer "enforcer"/],
  ],
  "passes the mesh, and the enforcers of two clusters": [() => [mesh(), enforcer(), enforcer({}, "second")], []],
  "leaves two networks to one-primary-network": [() => [calico(), contiv()], []],
  "leaves an excepted enforcer alone": [() => [calico(), enforcer()], [], { exceptions: ["enforcer"] }],
});

describePolicy("allowed-registries", {
  "sees the image of the enforcer's probes": [
    () => [enforcer({ images: { enforcer: "mirror.test/netpol:v1.1.1" } })],
    [/runs docker.io\/library\/busybox:1.37.0, from no allowed registry/],
    { registries: ["mirror.test"] },
  ],
});

describePolicy("no-end-of-life", {
  "knows the enforcer's release": [
    () => [enforcer()],
    [/1\.1\.1, and the oldest allowed is 1\.2/],
    { oldestEnforcer: "1.2" },
  ],
});
