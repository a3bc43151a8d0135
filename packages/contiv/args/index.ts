export * from "./component";
export * from "./objects";
