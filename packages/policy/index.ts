import type { ResourceValidationPolicy } from "@pulumi/policy";
import { componentRules } from "./rule";
import { onePolicyEnforcer, requirePolicyEnforcer } from "./rules/enforcement";
import { addressHeadroom } from "./rules/headroom";
import { maxOfflineNodes, noSshPasswords, requireHostKey } from "./rules/hosts";
import { allowedRegistries } from "./rules/images";
import { onePrimaryNetwork } from "./rules/primary";
import { noOverlappingNetworks, reservedCidrs } from "./rules/ranges";
import { noWildcardRbac } from "./rules/rbac";
import { noEndOfLife, requireBgpPassword, requireEncryption, requireVerify } from "./rules/safeguards";
import { toPolicy } from "./to-policy";

/** A fresh set of the policies. Each remembers the resources that it has met, so a unit test wants its own. */
export function createPolicies(): ResourceValidationPolicy[] {
  return [
    requireHostKey,
    noOverlappingNetworks,
    onePrimaryNetwork,
    reservedCidrs,
    allowedRegistries,
    noWildcardRbac,
    ...componentRules("mandatory"),
    noSshPasswords,
    requireEncryption,
    requireBgpPassword,
    ...componentRules("advisory"),
    requirePolicyEnforcer,
    onePolicyEnforcer,
    noEndOfLife,
    requireVerify,
    maxOfflineNodes,
    addressHeadroom,
  ].map(toPolicy);
}

/**
 * Every policy, to mix into a pack of your own.
 *
 * @example
 * new PolicyPack("ours", { policies: [...policies, ...others] });
 */
export const policies: ResourceValidationPolicy[] = createPolicies();
