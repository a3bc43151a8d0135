// Kubernetes accepts a NetworkPolicy whether or not anything enforces it.
import { definitions } from "../../components";
import type { Definition } from "../../core/definition";
import { titleOf } from "../../core/insights/instance";
import { listWords } from "../../core/report";
import { rule } from "../rule";

const enforces = ({ audit }: Definition): boolean => audit.enforcesNetworkPolicies === true;

/** It enforces on top of any network, and is none itself. */
const isAddOn = (definition: Definition): boolean => enforces(definition) && !("primaryNetwork" in definition.audit);

export const requirePolicyEnforcer = rule({
  name: "require-policy-enforcer",
  description: "Something enforces the stack's NetworkPolicies.",
  enforcementLevel: "advisory",
  readsComponent: (definition) => enforces(definition) || "primaryNetwork" in definition.audit,
  readsObject: ({ group, kind }) => group === "networking.k8s.io" && kind === "NetworkPolicy",
  checkStack({ components, objects }) {
    if (objects.length === 0) return [];
    const enforcers = components.filter(({ definition }) => enforces(definition));
    if (enforcers.some(({ definition }) => !isAddOn(definition))) return [];
    const addOns = definitions()
      .filter(isAddOn)
      .map(({ className }) => className);
    const ignored = listWords(objects.map(titleOf).sort());
    return components.flatMap((network) => {
      const { beyondEnforcers } = network.definition.audit;
      if (beyondEnforcers !== undefined) return `${titleOf(network)} does not heed ${ignored}. ${beyondEnforcers}.`;
      if (enforcers.length > 0) return [];
      return (
        `${titleOf(network)} enforces no policies, so nothing heeds ${ignored}. Add a ${listWords(addOns, "or")}, ` +
        "or name the network in this policy's exceptions if another stack has one."
      );
    });
  },
});

export const onePolicyEnforcer = rule({
  name: "one-policy-enforcer",
  description: "No enforcer runs beside a network that enforces policies itself.",
  enforcementLevel: "advisory",
  readsComponent: enforces,
  checkComponent: (own, { components }) =>
    components
      .filter((other) => isAddOn(other.definition) !== isAddOn(own.definition))
      .map(
        (other) =>
          `and ${titleOf(other)} both enforce NetworkPolicies, and each drops what it denies, even if the other allows ` +
          `it. Remove ${titleOf(isAddOn(own.definition) ? own : other)}, or name it in this policy's exceptions if it serves another cluster.`,
      ),
});
