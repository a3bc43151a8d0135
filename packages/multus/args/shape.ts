import { z } from "zod";
import { absolutePath, cidr, dnsLabel, dnsSubdomain, hostAddress, integer, matching, port } from "../../core/fields";
import { hostShape, sshShape } from "../../core/hosts";
import { imagesShape } from "../../core/manifests/images";
import { input, object, record } from "../../core/shape";
import { MultusDistribution, MultusFlavor, MultusLogLevel } from ".";
import { attachmentShape, options, podNetworksShape } from "./attachment-shape";

const flag = z.boolean();

export const multusShape = options({
  // Before 4.1.0, thin Multus neither removed its file on exit nor renewed its token.
  version: matching(/^v?4\.[1-9]\d*\.\d+$/, "is not a supported release. Give one from 4.1.0 on, such as 4.3.0."),
  install: flag,
  // A pod's annotation cannot name an attachment that has a dot.
  attachments: record(dnsLabel, attachmentShape),
  flavor: z.enum(MultusFlavor),
  distribution: z.enum(MultusDistribution),
  cniConfigDir: absolutePath,
  cniBinDir: absolutePath,
  primaryConfigFile: matching(
    /^(?!00-multus\.)[\w.-]+\.conf(list)?$/,
    "is not the name of a primary network's file. Write it like 10-calico.conflist, with no folder.",
  ),
  namespace: dnsLabel,
  crd: flag,
  namespaceIsolation: flag,
  globalNamespaces: z.array(dnsLabel),
  logLevel: z.enum(MultusLogLevel),
  apiServer: options({ port }, { host: input(hostAddress) }),
  reservedCidrs: z.array(cidr()),
  images: imagesShape(["multus", "whereabouts", "busybox"]),
  ssh: sshShape,
  nodes: record(dnsSubdomain, object(hostShape)),
  provide: options({ plugins: flag, whereabouts: flag, dhcpDaemon: flag, vlanLinks: flag }),
  installPackages: flag,
  testPod: options({ networks: podNetworksShape, namespace: dnsLabel, node: dnsSubdomain }),
  verify: flag,
  timeoutSeconds: integer(10, 86_400),
});
