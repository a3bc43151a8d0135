import { createPrivateKey } from "node:crypto";
import { expect, test } from "vitest";
import { certificatesIn, privateKeyIn } from "../../../packages/core/pem";
import { selfSignedPair } from "../../support/key-pair";
import { findings } from "./args";

const pairs = Promise.all([selfSignedPair(), selfSignedPair(), selfSignedPair("ed25519")]);
const problemsOf = (tls: object) => findings({ apiProxy: { tls } }).problems;

test("a pair reads the same from one Windows file with a byte-order mark and indentation", async () => {
  const [pair] = await pairs;
  const file = `\uFEFFBag Attributes\n${pair.key}\n${pair.certificate}`.replaceAll("\n", "\r\n  ");
  expect(problemsOf({ certificate: file, key: file })).toEqual([]);
  expect([certificatesIn(file), privateKeyIn(file)]).toEqual([pair.certificate.trim(), pair.key.trim()]);
});

test("a key that the proxy could not use is refused, and never shown", async () => {
  const [pair, stranger, edwards] = await pairs;
  const locked = createPrivateKey(pair.key).export({ type: "pkcs8", format: "pem", cipher: "aes256", passphrase: "x" });
  const cases: [object, RegExp][] = [
    [{ ...pair, key: stranger.key }, /^apiProxy\.tls\.key: the value is not the key of the first certificate/],
    [edwards, /^apiProxy\.tls\.key: the value is not an RSA key/],
    [{ ...pair, key: locked }, /^apiProxy\.tls\.key: the value has a passphrase/],
    [{ ...pair, certificate: "/etc/ssl/proxy.pem" }, /^apiProxy\.tls\.certificate: .*not its path/],
    [{ ...pair, certificate: pair.key }, /^apiProxy\.tls\.certificate: the value is not a PEM certificate/],
  ];
  for (const [tls, expected] of cases) expect(problemsOf(tls)).toEqual([expect.stringMatching(expected)]);
});
