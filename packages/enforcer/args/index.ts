// What the package exports of the args. Their shapes are not a part of it.
export type { NetworkPolicyEnforcerArgs } from "./component";
export type { EnforcerApiServerArgs, EnforcerImagesArgs, EnforcerNodeAgentArgs } from "./install";
