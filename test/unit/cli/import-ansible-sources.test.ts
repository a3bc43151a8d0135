import { describe, expect, it } from "vitest";
import { RoleDefaults } from "../../../packages/calico/ansible/defaults";
import { versionOf } from "../../../packages/calico/ansible/version";
import { failureOf } from "../../../packages/cli/import/sources/ansible-errors";
import { checkoutAround } from "../../../packages/cli/import/sources/checkout";
import { Journal } from "../../../packages/core/ansible/journal";
import { Cluster } from "../../../packages/core/ansible/kubespray";
import { withFiles } from "../../support/podnet";

describe("a failure of ansible-inventory", () => {
  // Ansible's wording up to 2.18, and since 2.19.
  const before = (file: string, plugin: string, cause: string) =>
    `[WARNING]:  * Failed to parse ${file} with ${plugin} plugin:\n${cause}\n`;
  const since = (plugin: string, cause: string, origin: string) =>
    `[WARNING]: Failed to parse inventory with '${plugin}' plugin: ${cause}\n\nOrigin: ${origin}\n`;
  const end = (file: string) => `[ERROR]: Completely failed to parse inventory source ${file}\n`;
  const noGroup = "Section [all:children] includes undefined group";
  const noMapping = 'Invalid "hosts" entry for "all" group, requires a dictionary';
  const noColon = "Failed to parse inventory: Invalid host pattern 'all:' supplied";
  const files = [
    { name: "twice.yml", text: "a: 1\na: 2\n", isIni: false },
    { name: "all.yml", text: 'a: 1\nb: "hunter2" x\n', isIni: false },
  ];

  it.each([
    ["prod: has no file that Ansible takes for an inventory", `lib.py:1: DeprecationWarning: old\n${end("prod")}`],
    [
      `hosts:5: Ansible cannot read this line: ${noGroup}: rr.`,
      before("hosts", "ini", `hosts:5: ${noGroup}: rr`) + end("hosts"),
    ],
    [
      `hosts: Ansible cannot read a line: ${noGroup} 'rr'.`,
      since("ini", `Failed to parse inventory: ${noGroup} 'rr'.`, "hosts") + end("hosts"),
    ],
    [
      "hosts: Ansible cannot read a line: Expected key=value host variable assignment.",
      since("yaml", "YAML parsing failed: No document.", "<plugin>") +
        since("ini", "Failed to parse inventory: Expected key=value host variable assignment, got: hunter2", "hosts") +
        end("hosts"),
    ],
    [
      `a.yml: Ansible cannot read this inventory: ${noMapping}.`,
      since("yaml", `${noMapping}, found a list`, "<plugin>") + since("ini", noColon, "a.yml") + end("a.yml"),
    ],
    [
      "a.yml:3: is not valid YAML: Unknown tag.",
      since("auto", "YAML parsing failed: Unknown tag '!hunter2'.", "a.yml:3:7") +
        since("ini", noColon, "a.yml") +
        end("a.yml"),
    ],
    [
      "all.yml:2: is not valid YAML: no key. `",
      "Syntax Error while loading YAML.\n no key. while parsing\nThe error appears to be in 'all.yml': line 2\nhunter2",
    ],
    [
      "all.yml:2: is not valid YAML: no key. `",
      "while loading YAML.\n no key\nThe error appears to be in 'all.yml': line 2",
    ],
    [
      "all.yml:2: is not valid YAML: bad key. `",
      "while loading YAML.\n bad key (its type: 'hunter2')\nThe error appears to be in 'all.yml': line 2",
    ],
    ["all.yml:2: is not valid YAML", "[ERROR]: YAML parsing failed: A quote is open."],
  ])("says %j, and quotes no value", (cause, stderr) => {
    const { message } = failureOf(stderr, "prod", files);
    expect(message).toContain(cause);
    expect(message).not.toContain("hunter2");
  });

  it.each([
    ["/my (old) site/hosts", "/my (old) site/hosts"],
    ["/my site/hosts", "/my\nsite/hosts"],
    ["/srv/production/hosts", "/srv/produc\ntion/hosts"],
  ])("names %j, which Ansible writes as %j", (name, written) => {
    const stderr = before(written, "ini", `${written}:2: Expected key=value, got: hunter2`) + end(written);
    expect(failureOf(stderr, name, []).message).toContain(
      `${name}:2: Ansible cannot read this line: Expected key=value. `,
    );
  });
});

describe("the Calico of a checkout", () => {
  const byChecksums = `"{{ calicoctl_binary_checksums['amd64'] | first }}"`;

  it.each([
    ["v2.6.8", "", "3.31.7", "installs 2.6.8. adopt takes over 3.27 or later"],
    [byChecksums, "3.29.3", "3.31.7", "installs 3.29.3. The first `up` upgrades Calico."],
    [byChecksums, "3.32.1", "3.32.1", "which the Kubespray checkout installs"],
    ['"{{ other }}"', "3.32.1", "3.31.7", "Give the one that runs"],
  ])("is told from %s %s", async (written, newest, version, note) => {
    const files = {
      "roles/kubespray_defaults/defaults/main.yml": `calico_version: ${written}`,
      "roles/kubespray_defaults/vars/sums.yml": `calicoctl_binary_checksums: { amd64: { "${newest}": a, 3.28.0: b } }`,
      "roles/network_plugin/calico_defaults/defaults/main.yml": "{}",
    };
    const checkout = await withFiles(files, (folder) => checkoutAround(folder, folder));
    const inventory = { hosts: [], vars: {}, locate: () => "", checkout };
    const journal = new Journal(inventory.locate);
    const cluster = new Cluster({ inventory, journal, adopt: true });
    expect(versionOf(cluster, new RoleDefaults(cluster)).value).toBe(version);
    expect([...journal.notes].join()).toContain(note);
  });
});
