import { matching } from "../fields";
import { record } from "../shape";
import { labelKey } from "./labels";

const quantity = matching(
  /^\+?(\d+(\.\d*)?|\.\d+)([numkMGTPE]|[KMGTPE]i|[eE][+-]?\d+)?$/,
  "is not a quantity. Write it like 250m or 500Mi.",
);

/** A container's `requests` or `limits`. */
export const quantities = record(labelKey, quantity);
