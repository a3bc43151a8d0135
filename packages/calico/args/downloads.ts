import { z } from "zod";
import { absolutePath, dnsSubdomain, flag, matching, nonEmptyText } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { object, record, type Shape } from "../../core/shape";

/** Calico's images. */
export interface CalicoImagesArgs {
  /**
   * A mirror that holds `calico/node` and the others.
   * @default "quay.io"
   */
  readonly registry?: string;
  /** The whole reference of calico/node. */
  readonly node?: string;
  /** The whole reference of calico/cni. */
  readonly cni?: string;
  /** The whole reference of calico/kube-controllers. */
  readonly kubeControllers?: string;
  /** The whole reference of calico/typha. */
  readonly typha?: string;
  /** The names of Secrets in Calico's namespace to pull with. */
  readonly pullSecrets?: string[];
}

export const imagesShape: Shape<CalicoImagesArgs> = object({
  registry: imageRegistry.optional(),
  node: imageReference.optional(),
  cni: imageReference.optional(),
  kubeControllers: imageReference.optional(),
  typha: imageReference.optional(),
  pullSecrets: z.array(dnsSubdomain).optional(),
});

// A URL is shown in the preview and kept in the state, so it can hold no credentials.
const url = matching(
  /^https?:\/\/[^\s/@]+\/\S*$/,
  "is not a plain URL. Write it like https://example.com/file, with no login.",
);
const sha256 = matching(/^[0-9a-f]{64}$/, "is not a SHA-256. Give the 64 lower-case hex digits that sha256sum prints.");

/** Where the CRDs come from. Set one of `compact`, `file`, `url` and `none`. They stay on `destroy`. */
export interface CalicoCrdsArgs {
  /** This library's own, which carry Calico's defaults but no schema. They never overwrite upstream's. */
  readonly compact?: boolean;
  /** The path of upstream's `manifests/crds.yaml` for this version, absolute or from the program's folder. */
  readonly file?: string;
  /** The URL of that file. It is fetched in every preview. */
  readonly url?: string;
  /** The SHA-256 that `file` or `url` must have. */
  readonly sha256?: string;
  /** Something else installs them. */
  readonly none?: boolean;
}

export const crdsShape: Shape<CalicoCrdsArgs> = object({
  compact: flag.optional(),
  file: nonEmptyText.optional(),
  url: url.optional(),
  sha256: sha256.optional(),
  none: flag.optional(),
});

const architecture = z.enum(
  ["amd64", "arm64", "ppc64le", "s390x"],
  "is no architecture. Use amd64, arm64, ppc64le or s390x.",
);

/** calicoctl on the hosts. */
export interface CalicoctlArgs {
  /**
   * False downloads nothing, and the wrapper runs the calicoctl that is in `binDir`.
   * @default true
   */
  readonly download?: boolean;
  /**
   * `{version}` and `{arch}` stand for `3.32.1` and `amd64`.
   * @default Calico's release on GitHub
   */
  readonly url?: string;
  /**
   * The checksum for each architecture: `{ amd64: "…" }`.
   * @default read from the file SHA256SUMS beside the download
   */
  readonly sha256?: Record<string, string>;
  /**
   * The folder for calicoctl and its wrapper.
   * @default "/usr/local/bin"
   */
  readonly binDir?: string;
}

export const calicoctlShape: Shape<CalicoctlArgs> = object({
  download: flag.optional(),
  url: url.optional(),
  sha256: record(architecture, sha256).optional(),
  binDir: absolutePath.optional(),
});
