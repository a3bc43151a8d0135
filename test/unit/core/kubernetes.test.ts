import { output } from "@pulumi/pulumi";
import { describe, expect, it } from "vitest";
import { byNode } from "../../../packages/core/cluster/objects";
import { imageReference, imageRegistry, isPinned, resolveImages } from "../../../packages/core/manifests/images";
import { labelKey, labelValue } from "../../../packages/core/manifests/labels";
import { env, fromField } from "../../../packages/core/manifests/pods";

const digest = `sha256:${"a".repeat(64)}`;

describe("images", () => {
  it.each(["busybox", "a/b:v1.2-x", "registry.example.com:5000/a/b_c:1", `a:1@${digest}`])("accepts %s", (image) => {
    expect(imageReference.safeParse(image).success).toBe(true);
  });

  it.each(["", "https://example.com/a", "a/B", "a:", "a b", "a@sha256:12"])("refuses %j", (image) => {
    expect(imageReference.safeParse(image).success).toBe(false);
  });

  it("takes a registry with a port and a path, but no last slash", () => {
    expect(imageRegistry.safeParse("example.com:5000/mirror").success).toBe(true);
    expect(imageRegistry.safeParse("example.com/").success).toBe(false);
  });

  it("lets a whole reference win over the registry", () => {
    const image = { registry: "example.org", repository: "team/app", tag: "v1" };
    expect(resolveImages({ a: image, b: image }, { registry: "example.com/m", b: "own:2" })).toEqual({
      a: "example.com/m/team/app:v1",
      b: "own:2",
    });
  });

  it("does not take a registry's port for a tag", () => {
    const images = ["example.com:5000/a", "a:latest", "a:v1", `a@${digest}`];
    expect(images.map(isPinned)).toEqual([false, false, true, true]);
  });
});

describe("labels", () => {
  it("follows the rules of Kubernetes", () => {
    const keys = ["rack", "example.com/Rack_1", "/a", "a/", "a/b/c", "Example.com/a", "a".repeat(64)];
    expect(keys.filter((key) => labelKey.safeParse(key).success)).toEqual(["rack", "example.com/Rack_1"]);
    expect(["", "a.b", "-a", "a b"].filter((value) => labelValue.safeParse(value).success)).toEqual(["", "a.b"]);
  });
});

describe("env", () => {
  it("writes values as text, keeps Outputs and sources, and drops what is unset", () => {
    const pending = output("later");
    const [a, b, c, d, ...rest] = env({ A: 0, unset: undefined, B: false, C: fromField("spec.nodeName"), D: pending });
    expect([a, b, c, ...rest]).toEqual([
      { name: "A", value: "0" },
      { name: "B", value: "false" },
      { name: "C", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
    ]);
    expect(d?.value === pending).toBe(true);
  });
});

describe("pods by node", () => {
  it("come in the order of the nodes, so that an error reads the same in every run", () => {
    const pods = ["b", "c", "a"].map((nodeName, at) => ({ metadata: { name: `agent-${at}` }, spec: { nodeName } }));
    expect([...byNode(pods).keys()]).toEqual(["a", "b", "c"]);
  });
});
