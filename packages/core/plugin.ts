// Whether the components are being served to a program in another language.

/** The executable that Pulumi starts for the package `podnet`. */
export const pluginName = "pulumi-resource-podnet";

/** With this as its first argument, the plugin's executable runs the module of package.json's `exports` that follows. */
export const runVerb = "run";

let isServing = false;

export const markAsPlugin = (): void => void (isServing = true);

export const isPlugin = (): boolean => isServing;
