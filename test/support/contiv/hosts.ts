import { lstatSync } from "node:fs";
import { cp } from "node:fs/promises";
import path from "node:path";
import { folderVariables } from "../../../packages/contiv/plan/folders";
import {
  answerIn,
  type HostScript,
  loader,
  type ShellValue,
  stepInput,
  type Verb,
} from "../../../packages/core/scripts";
import { eventually, type Host, type Lab, type Outcome } from "../lab";
import { run } from "../../../tools/run";
import { ensureSystemPackages } from "../../../tools/toolchain/system";
import type { Fields } from "./fake-netmaster";

/** Copies a program of this machine under `root`, with the libraries that are not there yet. */
export async function copyProgram(program: string, root: string): Promise<void> {
  const libraries = (await run("ldd", [program])).match(/\/\S+/g) ?? [];
  for (const file of [program, ...libraries]) {
    const target = path.join(root, file);
    if (!lstatSync(target, { throwIfNoEntry: false })) await cp(file, target, { dereference: true });
  }
}

/** A lab host with jq, and a STAND-IN modprobe that only keeps a log: containers load no modules. */
export async function addContivHost(lab: Lab, name: string): Promise<Host> {
  const [host] = await Promise.all([lab.addHost(name), ensureSystemPackages(["jq"])]);
  await copyProgram("/usr/bin/jq", host.rootPath);
  await host.writeFile("/usr/local/sbin/modprobe", '#!/bin/sh\necho "$*" >>/var/log/modprobe\n', "755");
  return host;
}

/** Runs a step as its Command would, with no engine. Of a step that passes, `stdout` is its answer. */
export async function runStep(
  host: Host,
  script: HostScript,
  variables: Record<string, ShellValue>,
  verb: Verb = "create",
): Promise<Outcome> {
  const common = {
    node: host.name,
    owner: `podnet/test/contiv/${host.name}`,
    claim: "id place",
    client_port: 6666,
    config_dir: "/etc/contiv/etcd",
    data_dir: "/var/lib/etcd/contiv-data",
    ...folderVariables({}),
    netmaster_port: 9999,
    install_packages: false,
  };
  const outcome = await host.attempt(loader(verb), { stdin: stepInput(script, 200, { ...common, ...variables }) });
  return { ...outcome, stdout: answerIn(outcome.stdout) ?? outcome.stdout };
}

/** Runs a cleanup as for a resource that is created and then deleted. */
export async function runCleanup(
  host: Host,
  script: HostScript,
  variables: Record<string, ShellValue>,
): Promise<Outcome> {
  await runStep(host, script, variables, "update");
  return runStep(host, script, variables, "delete");
}

/** Asks the host's netmaster, or what stands in for it. With a body, it is a POST. */
export async function askNetmaster<T = Fields[]>(host: Host, route: string, body?: object): Promise<T> {
  const post = body ? ["-H", "Content-Type: application/json", "-d", JSON.stringify(body)] : [];
  return JSON.parse(await host.run(["curl", "-sS", "--fail-with-body", ...post, `http://127.0.0.1:9999${route}`])) as T;
}

/** Gives a pod an address, as netplugin would, and returns what takes it back. */
export async function attachPod(host: Host, pod: string, network: string, group = ""): Promise<() => Promise<unknown>> {
  const [TenantName, NetworkName] = network.split(":");
  const ConfigEP = { Container: pod, Host: host.name, ServiceName: group };
  const request = { TenantName, NetworkName, ServiceName: group, EndpointID: pod, EPCommonName: pod, ConfigEP };
  await askNetmaster(host, "/plugin/createEndpoint", request);
  return () => askNetmaster(host, "/plugin/deleteEndpoint", request);
}

/** Whether the host's API proxy takes this login, over TLS that is checked against the installed certificate. */
export async function canLogIn(host: Host, username: string, password: string): Promise<boolean> {
  const url = "https://localhost:10000/api/v1/auth_proxy/login/";
  const curl = ["curl", "-sS", "--cacert", "/var/contiv/auth_proxy_cert.pem", "-d", "@-", url];
  return (await host.run(curl, { stdin: JSON.stringify({ username, password }) })).includes('"token"');
}

const etcd = "http://127.0.0.1:6666";

/** Starts the real netmaster, in place of one that runs. */
export async function startRealNetmaster(host: Host, fabricMode: string): Promise<void> {
  await host.run(`[ ! -f /run/netmaster.pid ] || kill -9 "$(cat /run/netmaster.pid)"
    curl -sS -X DELETE ${etcd}/v2/keys/contiv.io/lock/netmaster/leader`);
  const netmaster = host.spawn(`echo $$ >/run/netmaster.pid
    exec netmaster --mode test --netmode vxlan --fwdmode routing --infra ${fabricMode} --etcd ${etcd} \
    --external-address 127.0.0.1:9999 --internal-address ${host.address}:9999`);
  await eventually(() => askNetmaster(host, "/api/v1/globals/")).catch((cause: unknown) => {
    throw new Error(`netmaster did not start:\n${netmaster.output()}`, { cause });
  });
}

/** Starts the real netmaster and auth_proxy from a folder, on an etcd of their own. */
export async function startRealPrograms(host: Host, folder: string): Promise<void> {
  await copyProgram("/usr/bin/etcd", host.rootPath);
  for (const name of ["netmaster", "auth_proxy"]) {
    await cp(path.join(folder, name), path.join(host.rootPath, "usr/local/bin", name));
  }
  const flags = `--enable-v2 --data-dir /srv/etcd --listen-client-urls ${etcd} --advertise-client-urls ${etcd}`;
  await host.spawn(`exec etcd ${flags}`).waitFor(/serving insecure client/);
  await startRealNetmaster(host, "default");
  host.spawn(`cd /var; until [ -f contiv/auth_proxy_cert.pem ]; do sleep 0.2; done
    NO_NETMASTER_STARTUP_CHECK=true exec auth_proxy --data-store-driver=etcd --data-store-address=${etcd} \
    --tls-key-file=contiv/auth_proxy_key.pem --tls-certificate=contiv/auth_proxy_cert.pem`);
}
