import { hostScript } from "../core/scripts";

const core = (...names: string[]) => names.map((name) => `core/host/${name}.sh`);
const own = (...names: string[]) => names.map((name) => `contiv/host/${name}.sh`);
const withOpenssl = core("packages", "certificates");

/** Those that include paths.sh need the variables `config_dir` and `data_dir`. */
export const scripts = {
  check: hostScript(own("paths", "http", "check")),
  prepare: hostScript([...core("packages", "cni-plugins"), ...own("paths", "prepare")]),
  cleanup: hostScript([...core("cni-plugins"), ...own("paths", "cleanup")]),
  etcdAuthority: hostScript([...withOpenssl, ...own("etcd-authority")]),
  proxyCertificate: hostScript([...withOpenssl, ...own("paths", "proxy-certificate")]),
  credentials: hostScript([...withOpenssl, ...own("paths", "credentials")]),
  etcd: hostScript(own("paths", "http", "etcd")),
  manifests: hostScript(own("paths", "manifests")),
  passwords: hostScript(own("paths", "http", "passwords")),
  applyObject: hostScript(own("http", "netmaster", "object-apply")),
  removeObject: hostScript(own("http", "netmaster", "object-remove")),
  verify: hostScript(own("http", "verify")),
};
