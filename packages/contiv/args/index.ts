// What the package exports of the args. Their shapes are not a part of it.
export type { ContivApiProxyArgs, ContivTlsArgs } from "./api-proxy";
export type { ContivBgpArgs, ContivBgpNeighborArgs } from "./bgp";
export { ContivFabricMode, ContivForwardMode, type ContivNetworkArgs, ContivRuntime } from "./component";
export {
  type ContivApiServerArgs,
  type ContivEtcdArgs,
  type ContivImagesArgs,
  ContivLogLevel,
  type ContivLogLevelsArgs,
  type ContivNetctlArgs,
  type ContivPortsArgs,
} from "./install";
export type { ContivNodeArgs } from "./nodes";
export {
  ContivArpMode,
  type ContivEndpointGroupArgs,
  type ContivGlobalsArgs,
  ContivNetMode,
  ContivNetworkType,
  type ContivSubnetArgs,
  type ContivTenantArgs,
} from "./objects";
