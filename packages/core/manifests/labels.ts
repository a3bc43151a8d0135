import { z } from "zod";
import { dnsSubdomain, matching, textRule } from "../fields";
import { record } from "../shape";

const labelName = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

function isLabelKey(text: string): boolean {
  const slash = text.indexOf("/");
  return labelName.test(text.slice(slash + 1)) && (slash < 0 || dnsSubdomain.safeParse(text.slice(0, slash)).success);
}

/** Also the rule for an annotation's key and an extended resource's name. */
export const labelKey = textRule((text) =>
  isLabelKey(text)
    ? undefined
    : "is not a label key. Write it like rack or example.com/rack, with up to 63 characters after the slash.",
);

export const labelValue = matching(
  new RegExp(`^$|${labelName.source}`),
  "is not a label value. Use up to 63 letters, digits, and inner hyphens, dots and underscores.",
);

/** Labels, or a `nodeSelector` of Kubernetes, which has the same form. */
export const labelsShape = record(labelKey, labelValue);

/** Unlike a label's key, an annotation's may have capitals in its prefix. */
const annotationKey = textRule((text) => labelKey.safeParse(text.toLowerCase()).error?.issues[0]?.message);

export const annotationsShape = record(annotationKey, z.string());

/** What a workload selects its pods by. A selector cannot change, so it holds no version. */
export const selectorLabels = (app: string): Record<string, string> => ({ "k8s-app": app });

/** The labels of an object that belongs to `app`, which is a part of `product`. */
export const objectLabels = (product: string, app: string = product): Record<string, string> => ({
  ...selectorLabels(app),
  "app.kubernetes.io/name": app,
  "app.kubernetes.io/part-of": product,
});
