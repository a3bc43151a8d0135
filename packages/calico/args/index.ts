export * from "./bgp";
export * from "./component";
export type * from "./install";
