// What the package exports of the args. Their shapes are not a part of it.
export {
  type MultusAttachmentArgs,
  type MultusAttachmentNodeArgs,
  MultusCniVersion,
  type MultusNodeRangeArgs,
  type MultusPodNetwork,
} from "./attachment";
export { type MultusAttachmentsArgs, MultusDistribution, MultusFlavor, MultusLogLevel } from "./component";
export type { MultusApiServerArgs, MultusImagesArgs, MultusProvideArgs, MultusTestPodArgs } from "./install";
export type {
  MultusDhcpArgs,
  MultusDhcpProvideArgs,
  MultusDhcpRequestArgs,
  MultusDnsArgs,
  MultusHostLocalArgs,
  MultusHostLocalRangeArgs,
  MultusIpamArgs,
  MultusRangeBounds,
  MultusRouteArgs,
  MultusStaticAddressArgs,
  MultusStaticArgs,
  MultusWhereaboutsArgs,
  MultusWhereaboutsRangeArgs,
} from "./ipam";
export {
  type MultusBridgeArgs,
  type MultusFlannelArgs,
  type MultusHostDeviceArgs,
  type MultusIpvlanArgs,
  MultusIpvlanMode,
  MultusLinkState,
  type MultusMacvlanArgs,
  MultusMacvlanMode,
  MultusMasqueradeBackend,
  type MultusMasterArgs,
  type MultusRawArgs,
  type MultusSbrArgs,
  type MultusSriovArgs,
  type MultusTuningArgs,
  type MultusVlanArgs,
  MultusVlanProtocol,
  type MultusVlanTrunkArgs,
} from "./links";
