import { type Document, LineCounter, parseDocument } from "yaml";
import { InputError } from "../terminal";

/** A YAML or JSON file. */
export class YamlFile {
  readonly value: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    readonly name: string,
    text: string,
  ) {
    this.document = parseDocument(text, { merge: true, prettyErrors: false, lineCounter: this.lines });
    const [error] = this.document.errors;
    if (error) throw new InputError(`${name}:${this.lines.linePos(error.pos[0]).line}: ${error.message}.`);
    this.value = this.document.toJS();
  }
}
