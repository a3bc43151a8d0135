import { createHash } from "node:crypto";

/** Changes whenever the data does. As a pod's annotation, it rolls pods that read their settings only at start. */
export const checksum = (data: unknown): string => createHash("sha256").update(JSON.stringify(data)).digest("hex");

/** Short enough to read, and to stand in many inputs. */
export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 12);
