import { expect, it } from "vitest";
import { brokenLinks } from "../../support/markdown-links";
import { withFiles } from "../../support/podnet";

const guide = "# Guide\n\n## 2. Run `pulumi up`, again\n\n## Limits\n\n## Limits\n\n```sh\n# A comment\n```\n";
const brokenIn = (readme: string) =>
  withFiles({ "README.md": readme, "docs/guide.md": guide }, (folder) => Promise.resolve(brokenLinks(folder)));

it.each(["docs", "#top", "docs/guide.md#2-run-pulumi-up-again", "docs/guide.md#limits-1", "https://example.com/a#b"])(
  "accepts a link to %s",
  async (href) => expect(await brokenIn(`# Top\n\n[a](${href}) \`[code](nowhere)\``)).toEqual([]),
);

it.each(["gone.md", "..", "/docs", "#limits", "docs/guide.md#limits-2", "docs/guide.md#a-comment"])(
  "reports a link to %s, also in a table",
  async (href) => expect(await brokenIn(`| a |\n| - |\n| [b](${href}) |`)).toEqual([`README.md: ${href}`]),
);
