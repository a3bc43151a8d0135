export * from "./calico";
export * from "./contiv";
export type { CniPluginsArgs } from "./core/cni-plugins";
export type { HostArgs, HostFacts, HostOptions, LoginFacts, SshArgs, SshLoginArgs, SshProxyArgs } from "./core/hosts";
export { type Finding, InvalidArgsError } from "./core/report";
export { type Summary, summaryVersion } from "./core/summary";
export * from "./enforcer";
export * from "./kubenet";
export * from "./multus";
