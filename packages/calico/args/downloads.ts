import { z } from "zod";
import { absolutePath, architecture, dnsSubdomain, flag, nonEmptyText, plainUrl, sha256 } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { object, record, type Shape } from "../../core/shape";

/** Calico's images. */
export interface CalicoImagesArgs {
  /**
   * A registry mirror that holds `calico/node` and Calico's other images.
   * @default "quay.io"
   */
  readonly registry?: string;
  /** The full image reference to use for calico/node. */
  readonly node?: string;
  /** The full image reference to use for calico/cni. */
  readonly cni?: string;
  /** The full image reference to use for calico/kube-controllers. */
  readonly kubeControllers?: string;
  /** The full image reference to use for calico/typha. */
  readonly typha?: string;
  /** The names of image pull Secrets in Calico's namespace. */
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

/**
 * Where Calico's CRDs come from. Set one of `compact`, `file`, `url` and `none`. `destroy` leaves the CRDs in place.
 */
export interface CalicoCrdsArgs {
  /**
   * Installs this library's small CRDs, which have Calico's defaults but no schema. They never overwrite upstream's
   * CRDs.
   */
  readonly compact?: boolean;
  /** The path of upstream's `manifests/crds.yaml` for this version, absolute or relative to the program's folder. */
  readonly file?: string;
  /** The URL of upstream's `manifests/crds.yaml`. Every preview downloads the file. */
  readonly url?: string;
  /** The SHA-256 checksum that `file` or `url` must have. */
  readonly sha256?: string;
  /** Installs no CRDs, for a cluster where something else does. */
  readonly none?: boolean;
}

export const crdsShape: Shape<CalicoCrdsArgs> = object({
  compact: flag.optional(),
  file: nonEmptyText.optional(),
  url: plainUrl.optional(),
  sha256: sha256.optional(),
  none: flag.optional(),
});

/** How the nodes with a `host` get calicoctl, Calico's command line. */
export interface CalicoctlArgs {
  /**
   * Whether to download calicoctl. With false, the wrapper `calicoctl.sh` runs the calicoctl that is already in
   * `binDir`.
   * @default true
   */
  readonly download?: boolean;
  /**
   * The URL to download from. `{version}` and `{arch}` are replaced with values such as `3.32.1` and `amd64`.
   * @default Calico's release on GitHub
   */
  readonly url?: string;
  /**
   * The download's SHA-256 checksum for each architecture, such as `{ amd64: "…" }`.
   * @default read from the file SHA256SUMS beside the download
   */
  readonly sha256?: Record<string, string>;
  /**
   * The folder for calicoctl and its wrapper, `calicoctl.sh`.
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
