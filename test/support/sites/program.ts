/** The resource options that a test can give the component. */
export interface ResourceOptions {
  /** Puts the component under a parent. */
  parent?: boolean;
  /** Says that it had no parent before. */
  aliases?: boolean;
  /** Gives it another name, and an alias with the first. */
  renamed?: boolean;
  protect?: boolean;
  retainOnDelete?: boolean;
}

/** A program with one component, whose class, args and resource options come from the config. */
export const program = `
  const pulumi = require("@pulumi/pulumi");
  const config = new pulumi.Config();
  const Component = require("pulumi-podnet")[config.require("component")];
  const { parent, aliases, renamed, protect = false, retainOnDelete } = config.requireObject("options");
  new Component(renamed ? "renamed" : "net", config.requireObject("args"), {
    parent: parent ? new pulumi.ComponentResource("test:index:Platform", "platform") : undefined,
    aliases: aliases ? [{ parent: pulumi.rootStackResource }] : renamed ? [{ name: "net" }] : undefined,
    protect,
    retainOnDelete,
  });`;
