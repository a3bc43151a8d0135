import type { MultusAttachmentArgs } from "../../args";
import type { Section } from "./section";

/** What a plugin's options are judged with. */
export interface Setting {
  readonly isFirst: boolean;
  /** Whether the plugin's own `ipam` names a plugin. */
  readonly hasIpam: boolean;
  readonly capabilities: Readonly<Record<string, boolean | null>>;
  /** The object's annotation `k8s.v1.cni.cncf.io/resourceName`. */
  readonly resourceName?: string;
}

/** Asks for every key that a plugin knows. Returns the typed args that they may amount to, unchecked. */
export type PluginReader = (plugin: Section, setting: Setting) => { [Key in keyof MultusAttachmentArgs]?: object };
