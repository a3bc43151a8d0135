// STAND-IN for Pulumi's random provider, for tests only: no registry serves the real one's source.
import { randomBytes, randomInt } from "node:crypto";
import { diffProperties } from "./diff";
import { serve, type ResourceType } from "./server";
import { reveal, secret, unknown, type Properties } from "./values";

interface Generator {
  inputs: string[];
  outputs: string[];
  generate(inputs: Properties): { id: string; outputs: Properties };
}

/** A random value is made once, and any change of an input replaces it. */
function randomResource(generator: Generator): ResourceType {
  return {
    check: (inputs) => ({ inputs }),
    diff: (state, inputs) => {
      const paths = Object.keys(diffProperties(generator.inputs, state, inputs));
      return Object.fromEntries(paths.map((path) => [path, "UPDATE_REPLACE"]));
    },
    create: (inputs, { preview }) => {
      const { id, outputs } = preview
        ? { id: "", outputs: Object.fromEntries(generator.outputs.map((name) => [name, unknown])) }
        : generator.generate(reveal(inputs) as Properties);
      return Promise.resolve({ id, state: { ...inputs, ...outputs } });
    },
    update: (state) => Promise.resolve(state),
    delete: () => Promise.resolve(),
  };
}

const textInputs = [
  ...["keepers", "length", "overrideSpecial", "lower", "upper", "numeric", "special"],
  ...["minLower", "minUpper", "minNumeric", "minSpecial"],
];

function randomText(inputs: Properties): string {
  const special = typeof inputs.overrideSpecial === "string" ? inputs.overrideSpecial : "!@#$%&*()-_=+[]{}<>:?";
  const classes = [
    { allowed: inputs.lower, least: inputs.minLower, alphabet: "abcdefghijklmnopqrstuvwxyz" },
    { allowed: inputs.upper, least: inputs.minUpper, alphabet: "ABCDEFGHIJKLMNOPQRSTUVWXYZ" },
    { allowed: inputs.numeric, least: inputs.minNumeric, alphabet: "0123456789" },
    { allowed: inputs.special, least: inputs.minSpecial, alphabet: special },
  ];
  const draw = (alphabet: string, length: number) =>
    Array.from({ length }, () => alphabet.charAt(randomInt(alphabet.length)));

  const required = classes.flatMap(({ alphabet, least }) => draw(alphabet, Number(least ?? 0)));
  const anyAllowed = classes.map(({ allowed, alphabet }) => (allowed === false ? "" : alphabet)).join("");
  const text = draw(anyAllowed, Number(inputs.length) - required.length);
  for (const character of required) text.splice(randomInt(text.length + 1), 0, character);
  return text.join("");
}

serve("4.21.6", {
  "random:index/randomBytes:RandomBytes": randomResource({
    inputs: ["keepers", "length"],
    outputs: ["base64", "hex"],
    generate: ({ length }) => {
      const bytes = randomBytes(Number(length));
      return { id: "none", outputs: { base64: secret(bytes.toString("base64")), hex: secret(bytes.toString("hex")) } };
    },
  }),
  "random:index/randomId:RandomId": randomResource({
    inputs: ["keepers", "byteLength", "prefix"],
    outputs: ["b64Std", "b64Url", "dec", "hex"],
    generate: (inputs) => {
      const bytes = randomBytes(Number(inputs.byteLength));
      const prefix = typeof inputs.prefix === "string" ? inputs.prefix : "";
      const outputs = {
        b64Std: prefix + bytes.toString("base64"),
        b64Url: prefix + bytes.toString("base64url"),
        dec: prefix + BigInt(`0x${bytes.toString("hex")}`).toString(),
        hex: prefix + bytes.toString("hex"),
      };
      return { id: bytes.toString("base64url"), outputs };
    },
  }),
  "random:index/randomPassword:RandomPassword": randomResource({
    inputs: textInputs,
    outputs: ["result"],
    generate: (inputs) => ({ id: "none", outputs: { result: secret(randomText(inputs)) } }),
  }),
  "random:index/randomString:RandomString": randomResource({
    inputs: textInputs,
    outputs: ["result"],
    generate: (inputs) => {
      const result = randomText(inputs);
      return { id: result, outputs: { result } };
    },
  }),
});
