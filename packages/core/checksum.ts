import { createHash } from "node:crypto";

/** Changes whenever the data does. As a pod's annotation, it rolls pods that read their settings only at start. */
export const checksum = (data: unknown): string => createHash("sha256").update(JSON.stringify(data)).digest("hex");
