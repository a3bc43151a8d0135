import { z } from "zod";
import { absolutePath, architecture, dnsSubdomain, flag, nonEmptyText, plainUrl, sha256 } from "../../core/fields";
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
  url: plainUrl.optional(),
  sha256: sha256.optional(),
  none: flag.optional(),
});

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
  url: plainUrl.optional(),
  sha256: record(architecture, sha256).optional(),
  binDir: absolutePath.optional(),
});
