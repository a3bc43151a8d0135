/** A fault of what `podnet` was given to read. It is printed as it is, with no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}
