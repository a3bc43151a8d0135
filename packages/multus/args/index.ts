export * from "./attachment";
export * from "./component";
export type * from "./ipam";
export * from "./links";
