import { z } from "zod";
import { imageRegistry, isPinned } from "../../core/manifests/images";
import { sortedEntries } from "../../core/records";
import { listWords } from "../../core/report";
import { rule } from "../rule";

/** As a container runtime reads it: `busybox` is `docker.io/library/busybox`. */
function qualified(image: string): string {
  const [first = "", ...rest] = image.split("/");
  if (rest.length === 0) return `docker.io/library/${image}`;
  const isServer = /[.:A-Z]/.test(first) || first === "localhost";
  return isServer ? image : `docker.io/${image}`;
}

const isFrom = (image: string, registry: string): boolean =>
  qualified(image).toLowerCase().startsWith(`${registry.toLowerCase()}/`);

export const allowedRegistries = rule({
  name: "allowed-registries",
  description: "Images come from the organisation's registries, with a tag that cannot float.",
  enforcementLevel: "mandatory",
  settings: {
    registries: z
      .array(imageRegistry)
      .default([])
      .describe("Registries, each with an optional path: registry.example.com/mirror. Empty allows every image."),
  },
  readsComponent: ({ audit }) => "images" in audit,
  checkComponent({ definition, spec }, { settings: { registries } }) {
    if (registries.length === 0) return [];
    const images = sortedEntries(definition.audit.images?.(spec));
    const foreign = images.map(([, image]) => image).filter((image) => !registries.some((one) => isFrom(image, one)));
    const cure = `Set images.registry to ${listWords(registries, "or")}, or give each image whole.`;
    return [
      ...(foreign.length > 0 ? [`runs ${listWords(foreign)}, from no allowed registry. ${cure}`] : []),
      ...images
        .filter(([, image]) => !isPinned(image))
        .map(([key, image]) => `runs ${image}, whose tag floats. Set images.${key} to a fixed tag or a digest.`),
    ];
  },
});
