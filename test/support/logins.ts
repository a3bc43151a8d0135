// Lab hosts whose sudo asks for a password, and known_hosts files for them.
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import type { Host } from "./lab";

/** The part of every test's password that no quoting changes. */
const mark = "k3ep-0ut";

export const sudoPassword = ` ${mark} 'a' "b" $(c) \`d\` \\n \\ %s * # pä€ſ\t `;

/** Has sudo ask `admin` for this password every time. */
export async function askForPassword(host: Host, password = sudoPassword): Promise<void> {
  await host.run("chpasswd --crypt-method SHA256 --sha-rounds 1000", { stdin: `admin:${password}\n` });
  await host.writeFile("/etc/sudoers.d/admin", "Defaults timestamp_timeout=0, use_pty\nadmin ALL=(ALL) ALL\n", "440");
}

export const knownHostsOf = (hosts: readonly Host[]): string =>
  hosts.map(({ address, hostKey }) => `${address} ${hostKey}\n`).join("");

/** No text holds a password made from `sudoPassword`, neither in clear nor packed. */
export function expectNoTrace(...texts: string[]): void {
  for (const text of texts) {
    const packed = text.match(/H4sI[\w+/]{20,}=*/g) ?? [];
    const unpacked = packed.map((one) => gunzipSync(Buffer.from(one, "base64")).toString());
    expect([text, ...unpacked].join("\n")).not.toContain(mark);
  }
}
