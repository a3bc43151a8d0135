// The rules for single values that several files of the args share.
import { z } from "zod";

export const someOf = <Rule extends z.ZodType>(rule: Rule) =>
  z.array(rule).refine(({ length }) => length > 0, "is empty. Give at least one entry, or leave the key out.");
