// For objects that cannot be updated in place, such as ConfigMaps and Secrets.
import * as pulumi from "@pulumi/pulumi";
import { mapRecord } from "../records";

/** The options of an object that Pulumi replaces at every change, which a component's `protect` would forbid. */
export const replacedOnChange = { protect: false } as const;

/** A Secret's `data`. The provider turns `stringData` into that only once it is known, which breaks a saved plan. */
export const secretData = (files: Record<string, pulumi.Input<string>>): pulumi.Output<Record<string, string>> =>
  pulumi.secret(files).apply((known) => mapRecord(known, (text) => Buffer.from(text).toString("base64")));
