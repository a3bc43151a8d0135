// FAKE netmaster, for tests only: no registry has Contiv. It has the real one's routes and refusals, and no data plane.
import { contains, overlaps, parseAddress } from "../../../packages/core/addresses";
import { parsePool, parseSubnet } from "../../../packages/contiv/args/ranges";

export type Fields = Partial<Record<string, string | number | string[]>>;

interface EndpointRequest {
  TenantName: string;
  NetworkName: string;
  ServiceName?: string;
  EndpointID: string;
  EPCommonName?: string;
}

const defaultGlobals = {
  key: "global",
  name: "global",
  networkInfraType: "default",
  fwdMode: "routing",
  arpMode: "proxy",
  vlans: "1-4094",
  vxlans: "1-10000",
  pvtSubnet: "172.19.0.0/16",
};

const text = (value: Fields[string]): string => String(value ?? "");
const networkKey = (group: Fields): string => `${text(group.tenantName)}:${text(group.networkName)}`;

function refuseIf(condition: unknown, message: string): void {
  if (condition) throw new Error(message);
}

export class FakeNetmaster {
  /** Each change that was accepted, as `POST networks/default:blue`. */
  readonly changes: string[] = [];
  /** The nodes whose netplugin has registered in etcd. */
  readonly netplugins = new Set<string>();
  private readonly kinds = {
    globals: new Map<string, Fields>([["global", defaultGlobals]]),
    tenants: new Map<string, Fields>([["default", { key: "default", tenantName: "default" }]]),
    networks: new Map<string, Fields>(),
    endpointGroups: new Map<string, Fields>(),
    Bgps: new Map<string, Fields>(),
  };
  /** The global settings that count, which are not always those that it reports. */
  private readonly inForce: Fields = { ...defaultGlobals };
  private readonly tags = new Map<string, string>();
  private readonly endpoints = new Map<string, EndpointRequest>();
  /** The keys that others have put into its etcd. */
  private readonly written = new Map<string, string>();

  /** Changes what it reports, and nothing else. */
  restart(networkInfraType: string): void {
    this.kinds.globals.set("global", { ...defaultGlobals, networkInfraType });
  }

  /** Every refusal is a 500 in plain text, even "not found", with a stack trace after the reason. */
  handle(method: string, path: string, body: unknown): [status: number, body: unknown] {
    try {
      if (path.startsWith("/plugin/")) return [200, this.plugin(path, body as EndpointRequest)];
      if (path.startsWith("/v2/keys/")) return this.etcd(method, path, body as { value: string });
      const [, inspect, name = "", key] = /^\/api\/v1\/(inspect\/)?(\w+)\/(?:([^/]+)\/)?$/.exec(path) ?? [];
      if (!Object.hasOwn(this.kinds, name)) return [404, "404 page not found"];
      const kind = name as keyof typeof this.kinds;
      if (key === undefined) return [200, [...this.kinds[kind].values()]];
      const found = this.kinds[kind].get(key);
      refuseIf(!found && method !== "POST" && method !== "PUT", `${kind} not found`);
      if (method === "GET") return [200, inspect ? { Config: found, Oper: this.usage(kind, key) } : found];
      if (method === "DELETE") this.remove(kind, key);
      else this.store(kind, key, body as Fields);
      this.changes.push(`${method} ${kind}/${key}`);
      return [200, this.kinds[kind].get(key) ?? null];
    } catch (error) {
      return [500, `${(error as Error).message}\nruntime.goexit [asm_amd64.s 1]`];
    }
  }

  /** The root, the registered netplugins, the two keys that hold the global settings, and what has been written. */
  private etcd(method: string, path: string, form: { value: string }): [status: number, body: unknown] {
    if (method === "PUT") this.written.set(path, form.value);
    if (method === "DELETE" && this.written.delete(path)) return [200, {}];
    if (this.written.has(path)) return [200, { node: { value: this.written.get(path) } }];
    if (path === "/v2/keys/?quorum=true") return [200, { node: { dir: true } }];
    if (path === "/v2/keys/contiv.io/service/netplugin") {
      const nodes = [...this.netplugins].map((Hostname) => ({ value: JSON.stringify({ Hostname }) }));
      return [200, { node: { dir: true, nodes } }];
    }
    const { networkInfraType, fwdMode, arpMode, pvtSubnet, vlans, vxlans } = this.inForce;
    const modes = { "nw-infra-type": networkInfraType, "fwd-mode": fwdMode, "arp-mode": arpMode };
    const value = {
      "/v2/keys/contiv.io/master/config/global": { ...modes, "pvt-subnet": pvtSubnet },
      "/v2/keys/contiv.io/state/global/global": { auto: { VLANs: vlans, VXLANs: vxlans } },
    }[path];
    return value ? [200, { node: { value: JSON.stringify(value) } }] : [404, "Key not found"];
  }

  private plugin(path: string, request: EndpointRequest): object {
    if (path === "/plugin/createEndpoint") this.endpoints.set(request.EndpointID, request);
    else this.endpoints.delete(request.EndpointID);
    return {};
  }

  private usage(kind: string, key: string): { numEndpoints?: number; endpoints?: object[] } {
    const endpoints = [...this.endpoints.values()]
      .filter((pod) => key === `${pod.TenantName}:${kind === "networks" ? pod.NetworkName : (pod.ServiceName ?? "")}`)
      .map((pod) => ({ containerName: pod.EPCommonName }));
    return endpoints.length === 0 ? {} : { numEndpoints: endpoints.length, endpoints };
  }

  private store(kind: keyof typeof this.kinds, key: string, body: Fields): void {
    const fields: Fields = { key, ...Object.fromEntries(Object.entries(body).filter(([, value]) => value)) };
    const old = this.kinds[kind].get(key);
    if (kind === "globals") {
      for (const name of Object.keys(defaultGlobals)) refuseIf(!fields[name], `${name} string invalid format`);
      const changed = ["fwdMode", "pvtSubnet"].find((name) => old?.[name] !== fields[name]);
      refuseIf(changed && this.kinds.networks.size > 0, `Unable to update ${changed ?? ""} due to existing networks`);
      for (const [name, value] of Object.entries(fields)) if (old?.[name] !== value) this.inForce[name] = value;
    } else if (kind === "tenants" || kind === "networks") {
      refuseIf(old, "Cant change parameters after its created");
      if (kind === "networks") this.admitNetwork(key, fields);
    } else if (kind === "endpointGroups") {
      refuseIf(old && (old.networkName !== fields.networkName || old.ipPool !== fields.ipPool), "Cannot change epg");
      if (!old) this.admitGroup(key, fields);
    }
    this.kinds[kind].set(key, fields);
  }

  private admitNetwork(key: string, network: Fields): void {
    refuseIf(!this.kinds.tenants.has(text(network.tenantName)), "Tenant not found");
    refuseIf(this.kinds.endpointGroups.has(key), "EndpointGroup conflicts with the network name");
    const subnet = parseSubnet(text(network.subnet));
    if (!subnet || subnet.network.prefixLength < 8) throw new Error("subnet string invalid format");
    for (const other of this.kinds.networks.values()) {
      const taken = other.tenantName === network.tenantName && parseSubnet(text(other.subnet));
      refuseIf(taken && overlaps(taken.used, subnet.used), `network ${text(other.networkName)} conflicts with subnet`);
    }
    const gateway = parseAddress(text(network.gateway));
    refuseIf(gateway && !contains(subnet.network, gateway), "ip is out of range");

    const [min = 0, max = 0] = text(this.inForce[`${text(network.encap)}s`])
      .split("-")
      .map(Number);
    const isTaken = (tag: number) => [...this.tags.values()].includes(`${text(network.encap)} ${tag}`);
    let tag = Number(network.pktTag ?? min);
    while (!network.pktTag && isTaken(tag)) tag++;
    refuseIf(isTaken(tag) || tag < min || tag > max, "requested tag not available");
    this.tags.set(key, `${text(network.encap)} ${tag}`);
  }

  private admitGroup(key: string, group: Fields): void {
    const subnet = parseSubnet(text(this.kinds.networks.get(networkKey(group))?.subnet));
    if (!subnet) throw new Error(`Network ${text(group.networkName)} not found`);
    refuseIf(this.kinds.networks.has(key), "Network conflicts with the endpointGroup name");
    const pool = parsePool(text(group.ipPool));
    refuseIf(pool && !contains(subnet.used, pool), "bad ip-pool, EPG ip-pool must be a subset of network");
  }

  private remove(kind: keyof typeof this.kinds, key: string): void {
    const { networks, endpointGroups } = this.kinds;
    if (kind === "tenants") {
      refuseIf(
        [...networks.values()].some(({ tenantName }) => tenantName === key),
        `cannot delete ${key} has networks`,
      );
    } else if (kind === "networks") {
      refuseIf([...endpointGroups.values()].map(networkKey).includes(key), `cannot delete ${key} has endpoint groups`);
    }
    const isInfra = this.kinds[kind].get(key)?.nwType === "infra";
    refuseIf(!isInfra && this.usage(kind, key).numEndpoints, "Error: has active endpoints");
    this.kinds[kind].delete(key);
    if (kind === "networks") this.tags.delete(key);
  }
}
