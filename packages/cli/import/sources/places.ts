// Where an inventory's variables are written. Ansible does not tell.
import path from "node:path";
import type { Inventory } from "../../../core/ansible/inventory";
import { groupBy } from "../../../core/records";
import { listWords, type Path } from "../../../core/report";
import { valueAt } from "../../../core/shape";
import { YamlFile } from "../../files/yaml";

export interface InventoryFile {
  readonly name: string;
  readonly text: string;
  readonly isIni: boolean;
}

/** A line that sets a key. */
interface Mention {
  readonly key: string;
  readonly file: InventoryFile;
  readonly line: number;
  readonly firstWord: string;
}

function mentionsIn(file: InventoryFile): Mention[] {
  return file.text.split("\n").flatMap((text, position) => {
    const keys = text.replace(/#.*/, "").match(/(?<![\w.-])[\w.-]+(?=["']?\s*[:=])/g) ?? [];
    const [firstWord = ""] = text.trim().split(/[\s:]/, 1);
    return [...new Set(keys)].map((key) => ({ key, file, line: position + 1, firstWord }));
  });
}

/** The places of one variable. Under a host's name are those in its own file, or on its own line. */
interface Places {
  readonly all: string[];
  readonly byHost: Map<string, string[]>;
}

/** Each file is searched once, however many variables are asked for. */
export function locatorOf(source: string, files: readonly InventoryFile[]): Inventory["locate"] {
  let byKey: Map<string, Mention[]> | undefined;
  const parsed = new Map<InventoryFile, YamlFile>();
  const known = new Map<string, Places>();

  function exactPlace(file: InventoryFile, variable: Path): string | undefined {
    if (file.isIni) return undefined;
    const yaml = parsed.get(file) ?? new YamlFile(file.name, file.text, { lenient: true });
    parsed.set(file, yaml);
    return valueAt(yaml.value, variable) === undefined ? undefined : yaml.locate(variable);
  }

  function placesOf(variable: Path): Places {
    byKey ??= new Map(groupBy(files.flatMap(mentionsIn), ({ key }) => key).map((same) => [same[0].key, same]));
    const setters = byKey.get(String(variable[0])) ?? [];
    const places: Places = { all: [], byHost: new Map() };
    for (const mentions of groupBy(setters, ({ file }) => file.name)) {
      const { file } = mentions[0];
      const exact = exactPlace(file, variable);
      const owners = file.name.split(path.sep).map((part) => part.replace(/\.(ya?ml|json)$/, ""));
      for (const { line, firstWord } of exact ? [mentions[0]] : mentions) {
        const place = exact ?? `${file.name}:${line}`;
        places.all.push(place);
        for (const host of new Set([...owners, firstWord])) {
          if (!places.byHost.has(host)) places.byHost.set(host, []);
          places.byHost.get(host)?.push(place);
        }
      }
    }
    return places;
  }

  return (variable, host = "") => {
    const key = JSON.stringify(variable);
    const places = known.get(key) ?? placesOf(variable);
    known.set(key, places);
    return listWords((host && places.byHost.get(host)) || places.all, "or", 3) || source;
  };
}
