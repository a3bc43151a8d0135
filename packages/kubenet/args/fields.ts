// The rules for single values that several files of the args share.
import { integer, matching } from "../../core/fields";

export const name = matching(
  /^[A-Za-z0-9][\w.-]{0,252}$/,
  "is not valid. Start with a letter or a digit, and go on with letters, digits, dots, hyphens and underscores.",
);

export const maxIndex = 65534;

export const index = integer(1, maxIndex);
