import { matching } from "../fields";
import { mapRecord } from "../records";

const word = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
const server = "[A-Za-z0-9](?:[A-Za-z0-9.-]*[A-Za-z0-9])?(?::\\d+)?";
const reference = new RegExp(
  `^(?:${server}/)?${word}(?:/${word})*(?::(?<tag>\\w[\\w.-]{0,127}))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$`,
);

export const imageReference = matching(
  reference,
  "is not an image reference. Write it like registry.example.com/team/image:v1.2.3, with no scheme.",
);

export const imageRegistry = matching(
  new RegExp(`^${server}(?:/${word})*$`),
  "is not a registry. Write it like registry.example.com or registry.example.com:5000/mirror, with no scheme or last slash.",
);

/** Where upstream publishes an image. */
export interface UpstreamImage {
  readonly registry: string;
  readonly repository: string;
  readonly tag: string;
}

/** What checks run where a component's own image has no shell. */
export const upstreamBusybox: UpstreamImage = { registry: "docker.io", repository: "library/busybox", tag: "1.37.0" };

/** Each image's reference. One that is given whole wins; `registry` moves all the others. */
export function resolveImages<Name extends string>(
  upstream: Readonly<Record<Name, UpstreamImage>>,
  overrides: Readonly<Partial<Record<NoInfer<Name> | "registry", string>>> | undefined,
): Record<Name, string> {
  return mapRecord<UpstreamImage, string>(
    upstream,
    ({ registry, repository, tag }, name) =>
      overrides?.[name as Name] ?? `${overrides?.registry ?? registry}/${repository}:${tag}`,
  );
}

/** False for a reference that may mean another image tomorrow: `latest`, or no tag and no digest. */
export function isPinned(image: string): boolean {
  const { tag = "latest", digest } = reference.exec(image)?.groups ?? {};
  return digest !== undefined || tag !== "latest";
}
