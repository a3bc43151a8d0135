import { once } from "node:events";
import { createServer, type Server } from "node:http";
import path from "node:path";
import { parse as parseForm } from "node:querystring";
import { text } from "node:stream/consumers";
import type { Host } from "../lab";
import { FakeApiProxy } from "./fake-api-proxy";
import { FakeNetmaster } from "./fake-netmaster";

const socket = "/srv/fake-contiv.sock";
const keyFile = "/var/contiv/auth_proxy_key.pem";
const certificateFile = "/var/contiv/auth_proxy_cert.pem";

/** Serves the two fakes on the default ports of lab hosts. All hosts share one state, as they would through etcd. */
export class Fakes {
  readonly netmaster = new FakeNetmaster();
  private readonly apiProxy = new FakeApiProxy();
  private readonly servers: Server[] = [];

  /** @param etcd Whether to answer for netmaster's keys too, on a host where no real etcd will run. */
  async serveOn(host: Host, { etcd = false } = {}): Promise<void> {
    const server = createServer((request, response) => {
      void text(request).then((content) => {
        const { method = "", url = "", headers } = request;
        const parse: (body: string) => unknown = url.startsWith("/v2/keys/") ? parseForm : JSON.parse;
        const body = content ? parse(content) : undefined;
        const [status, answer] = url.includes("/auth_proxy/")
          ? this.apiProxy.handle(method, url, body, headers["x-auth-token"])
          : this.netmaster.handle(method, url, body);
        response.writeHead(status).end(`${typeof answer === "string" ? answer : JSON.stringify(answer)}\n`);
      });
    });
    this.servers.push(server);
    // This process is not in the lab's network.
    await once(server.listen(path.join(host.rootPath, socket)), "listening");
    for (const port of etcd ? [9999, 6666] : [9999]) {
      host.spawn(["socat", `TCP-LISTEN:${port},bind=127.0.0.1,reuseaddr,fork`, `UNIX:${socket}`]);
    }
    host.spawn(`until [ -f ${certificateFile} ]; do sleep 0.2; done
      exec socat OPENSSL-LISTEN:10000,cert=${certificateFile},key=${keyFile},verify=0,reuseaddr,fork UNIX:${socket}`);
  }

  close(): void {
    for (const server of this.servers) server.close();
  }
}
