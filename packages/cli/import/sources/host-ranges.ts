// Ansible writes a range such as web[1:99999999] out in memory, so ranges are counted before it starts.
import { isRecord } from "../../../core/records";
import type { Path } from "../../../core/report";
import { LimitError } from "../../files/text";
import type { YamlFile } from "../../files/yaml";
import { maxHosts } from "./listing";

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const range = /\[(\d*|[a-z]):(\d+|[a-z])(?::(\d+))?\]/gi;

const ordinal = (bound: string): number => (/^\d*$/.test(bound) ? Number(bound) : letters.indexOf(bound));

/** 0 for a name with no range. */
function sizeOf(pattern: string): number {
  const sizes = [...pattern.matchAll(range)].map(([, first = "", last = "", step = "1"]) =>
    Math.max(1, Math.floor((ordinal(last) - ordinal(first)) / Math.max(1, Number(step))) + 1),
  );
  return sizes.length > 0 ? sizes.reduce((product, size) => product * size) : 0;
}

/** The hosts that the ranges of all of an inventory's files stand for. */
export class HostRanges {
  private hosts = 0;

  countIni(name: string, text: string): void {
    let listsHosts = true;
    for (const [position, line] of text.split("\n").entries()) {
      const [word = ""] = line.trim().split(/\s/, 1);
      const section = /^\[[^:\]]+(?::([a-z]\w+))?\]$/.exec(word);
      if (section) listsHosts = (section[1] ?? "hosts") === "hosts";
      else if (listsHosts && !/^[#;]/.test(word)) this.count(word, () => `${name}:${position + 1}`);
    }
  }

  countYaml(file: YamlFile, groups: unknown = file.value, at: Path = []): void {
    for (const [name, group] of Object.entries(isRecord(groups) ? groups : {})) {
      if (!isRecord(group)) continue;
      const patterns = isRecord(group.hosts) ? Object.keys(group.hosts) : [String(group.hosts)];
      for (const pattern of patterns) this.count(pattern, () => file.locate([...at, name, "hosts", pattern]));
      this.countYaml(file, group.children ?? null, [...at, name, "children"]);
    }
  }

  private count(pattern: string, place: () => string): void {
    this.hosts += sizeOf(pattern);
    if (this.hosts <= maxHosts) return;
    throw new LimitError(
      `${place()}: with its ranges written out, the inventory passes the limit of 20,000 hosts here. Narrow them.`,
    );
  }
}
