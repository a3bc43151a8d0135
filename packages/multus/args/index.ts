// What the package exports of the args. Their shapes are not a part of it.
export {
  type MultusAttachmentArgs,
  type MultusAttachmentNodeArgs,
  MultusCniVersion,
  type MultusNodeRangeArgs,
  type MultusPodNetwork,
} from "./attachment";
export type { MultusSbrArgs, MultusTuningArgs } from "./chained";
export { type MultusAttachmentsArgs, MultusDistribution, MultusFlavor, MultusLogLevel } from "./component";
export type { MultusDnsArgs } from "./dns";
export type { MultusApiServerArgs, MultusImagesArgs, MultusProvideArgs, MultusTestPodArgs } from "./install";
export type { MultusIpamArgs, MultusRouteArgs } from "./ipam";
export type { MultusRangeBounds } from "./ipam/bounds";
export type { MultusDhcpArgs, MultusDhcpProvideArgs, MultusDhcpRequestArgs } from "./ipam/dhcp";
export type { MultusHostLocalArgs, MultusHostLocalRangeArgs } from "./ipam/host-local";
export type { MultusStaticAddressArgs, MultusStaticArgs } from "./ipam/static";
export {
  type MultusWhereaboutsAccessArgs,
  type MultusWhereaboutsArgs,
  MultusWhereaboutsLogLevel,
  type MultusWhereaboutsRangeArgs,
} from "./ipam/whereabouts";
export type { MultusLinkArgs } from "./links";
export { type MultusBondArgs, MultusBondHashPolicy, MultusBondMode } from "./links/bond";
export { type MultusBridgeArgs, MultusMasqueradeBackend, type MultusVlanTrunkArgs } from "./links/bridge";
export {
  type MultusHostDeviceArgs,
  MultusLinkState,
  type MultusMacvtapArgs,
  type MultusSriovArgs,
  MultusSriovLogLevel,
  MultusVlanProtocol,
} from "./links/devices";
export type { MultusFlannelArgs } from "./links/flannel";
export {
  type MultusIpvlanArgs,
  MultusIpvlanMode,
  type MultusMacvlanArgs,
  MultusMacvlanMode,
  type MultusMasterArgs,
  type MultusVlanArgs,
} from "./links/master";
export type { MultusOvsArgs } from "./links/ovs";
export type { MultusPtpArgs } from "./links/ptp";
export type { MultusRawArgs } from "./links/raw";
export type {
  MultusMirrorArgs,
  MultusMirrorConsumerArgs,
  MultusMirrorProducerArgs,
  MultusMirrorSourceArgs,
} from "./mirrors";
