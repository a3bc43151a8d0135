// A sudo password is the second line of a step's stdin, where host/sudo-password.sh reads it.
import { textRule } from "./fields";

/** No password can end in a line break, so one that was read from a file loses it. */
const withoutLastBreak = (password: string): string => password.replace(/\r?\n$/, "");

export const sudoPasswordRule = textRule((text) => {
  const password = withoutLastBreak(text);
  if (password === "") return "is empty. Give a value, or leave the key out.";
  return /[\0\r\n]/.test(password) ? "has a line break or a NUL, where sudo stops reading. Give one line." : undefined;
});

const label = "podnet:sudo ";
const line = new RegExp(`${label}([^\\n]*)\\n?`, "g");

export const sudoPasswordLine = (password: string): string => `${label}${withoutLastBreak(password)}\n`;

export function sudoPasswordIn(stdin: string): string | undefined {
  const [, second] = stdin.split("\n", 2);
  return second?.startsWith(label) ? second.slice(label.length) : undefined;
}

/** For a step's stdin, or what a login echoes of it. Even a digest of the password would let it be guessed. */
export const withoutSudoPassword = (text: string): string => text.replace(line, "");
