/**
 * Spares the SDK the stack traces that it takes of resources, until the returned function is called.
 *
 * It formats about fifty for each Command, through source maps, and stores one in the state. For a component's
 * children they all point into this library, and cost over a third of the program's time and a seventh of the state.
 * The SDK gets them from errors that have no message. An error with a message keeps its trace.
 */
export function dropStackTraces(): () => void {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is put back as it was, and V8 gives it no `this`
  const format = Error.prepareStackTrace as typeof Error.prepareStackTrace | undefined;
  if (!format || process.env.PULUMI_DEBUG_PROMISE_LEAKS) return () => undefined;
  Error.prepareStackTrace = (error, frames): unknown => (error.message ? format(error, frames) : error.name);
  return () => (Error.prepareStackTrace = format);
}

/** Registers resources without stack traces, and leaves those of the user's program as they are. */
export function withoutStackTraces<T>(register: () => T): T {
  const restore = dropStackTraces();
  try {
    return register();
  } finally {
    restore();
  }
}
