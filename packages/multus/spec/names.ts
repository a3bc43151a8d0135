// An attachment's key is the program's name for it. These are the names that the cluster and the plugins know it by.
import type { MultusAttachmentArgs } from "../args";
import { meaningOf } from "./meaning";

/** The annotation that ties a NetworkAttachmentDefinition to a device plugin's resource. */
export const resourceNameKey = "k8s.v1.cni.cncf.io/resourceName";

export const objectNameOf = (key: string, attachment: MultusAttachmentArgs | undefined): string =>
  attachment?.objectName ?? key;

/** The `name` of its CNI configuration. */
export function networkNameOf(key: string, attachment: MultusAttachmentArgs): string {
  const objectName = objectNameOf(key, attachment);
  const own = attachment.raw ? meaningOf(attachment.raw.config, objectName)?.name : attachment.cniNetworkName;
  return typeof own === "string" ? own : objectName;
}
