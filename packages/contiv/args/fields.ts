// The rules for single values that several files of the args share.
import { matching } from "../../core/fields";

const hostStyle = (limit: number) =>
  matching(
    new RegExp(`^(?=.{1,${limit}}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`, "i"),
    `is not one that netmaster takes. Use up to ${limit} letters, digits, and inner hyphens and dots; no underscore.`,
  );

export const objectName = hostStyle(64);
export const label = hostStyle(128);
