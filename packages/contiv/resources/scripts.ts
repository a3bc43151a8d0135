import { cniPluginFiles } from "../../core/cni-plugins";
import { obstacleFiles } from "../../core/obstacles";
import { hostScript, ownerFiles } from "../../core/scripts";

const core = (...names: string[]) => names.map((name) => `core/host/${name}.sh`);
const own = (...names: string[]) => names.map((name) => `contiv/host/${name}.sh`);
const withOpenssl = core("packages", "certificates");
const withHttp = [...core("wait"), ...own("http")];

/** Those that include paths.sh need the variables `config_dir` and `data_dir`. */
export const scripts = {
  check: hostScript([...withHttp, ...ownerFiles.toCheck, ...obstacleFiles("contiv"), ...own("paths", "check")]),
  prepare: hostScript([...core("packages"), ...cniPluginFiles, ...ownerFiles.toTake, ...own("paths", "prepare")]),
  cleanup: hostScript([...core("cni-links"), ...ownerFiles.toClean, ...own("paths", "cleanup")]),
  etcdAuthority: hostScript([...withOpenssl, ...own("etcd-authority")]),
  proxyCertificate: hostScript([...withOpenssl, ...core("kept"), ...own("paths", "proxy-certificate")]),
  credentials: hostScript([...withOpenssl, ...core("kept"), ...own("paths", "credentials")]),
  etcd: hostScript([...withHttp, ...own("paths", "etcd")]),
  manifests: hostScript(own("paths", "manifests")),
  passwords: hostScript([...withHttp, ...core("kept"), ...own("paths", "passwords")]),
  applyGlobals: hostScript([...withHttp, ...own("netmaster", "globals-apply")]),
  applyObject: hostScript([...withHttp, ...own("netmaster", "origin", "object-apply")]),
  removeObject: hostScript([
    ...withHttp,
    ...ownerFiles.toClean,
    ...own("paths", "netmaster", "origin", "object-remove"),
  ]),
  verify: hostScript([...withHttp, ...core("cni-configs"), ...own("verify")]),
};
