#!/usr/bin/env node
// pulumi-resource-podnet. Pulumi starts it to serve the components, and an atomic rollout starts it to run its program.
import { runVerb } from "../core/plugin";

/* eslint-disable @typescript-eslint/no-require-imports -- each role loads only its own code, and `import()` would start Node's other loader too */
const [verb, program] = process.argv.slice(2);
if (verb === runVerb) require(`pulumi-podnet/internal/${program ?? ""}`);
else void (require("./provider") as typeof import("./provider")).serve(process.argv.slice(2));
