// What the package exports of the args. Their shapes are not a part of it.
export {
  type CalicoAdvertiseArgs,
  type CalicoBgpArgs,
  CalicoBgpLogSeverity,
  CalicoBindMode,
  type CalicoPrefixAdvertisementArgs,
} from "./bgp";
export { CalicoBackend, type CalicoNetworkArgs } from "./component";
export type { CalicoCrdsArgs, CalicoctlArgs, CalicoImagesArgs } from "./downloads";
export type { CalicoEtcdArgs, CalicoEtcdFilesArgs, CalicoEtcdPemArgs } from "./etcd";
export {
  CalicoFilterAction,
  type CalicoFilterArgs,
  CalicoFilterMatch,
  type CalicoFilterRuleArgs,
  CalicoPeerType,
} from "./filters";
export type {
  CalicoAddressDetectionArgs,
  CalicoApiServerArgs,
  CalicoCniArgs,
  CalicoIpamArgs,
  CalicoNodeAgentArgs,
} from "./install";
export type { CalicoNetworkSetArgs, CalicoReservationArgs } from "./nets";
export type { CalicoNodeArgs } from "./nodes";
export { CalicoNextHopMode, type CalicoNodePeerArgs, type CalicoPeerArgs, CalicoSourceAddress } from "./peers";
export { type CalicoPolicyArgs, CalicoPolicyType, CalicoTierAction, type CalicoTierArgs } from "./policies";
export {
  type CalicoEntityArgs,
  type CalicoHttpArgs,
  type CalicoHttpPathArgs,
  type CalicoIcmpArgs,
  CalicoRuleAction,
  type CalicoRuleArgs,
  type CalicoServiceAccountsArgs,
  type CalicoServiceArgs,
} from "./policy-rules";
export { CalicoEncapsulation, type CalicoPoolArgs, CalicoPoolUse } from "./pools";
export type { CalicoTyphaArgs, CalicoTyphaPemArgs, CalicoTyphaSecretsArgs, CalicoTyphaTlsArgs } from "./typha";
