import { expect, it } from "vitest";
import { sshShape } from "../../../packages/core/hosts";
import { formatFinding, Report } from "../../../packages/core/report";
import { noAnswer, stepInput } from "../../../packages/core/scripts";
import { checkShape } from "../../../packages/core/shape";
import { sudoPasswordIn, withoutSudoPassword } from "../../../packages/core/sudo-password";
import { expectNoTrace, sudoPassword } from "../../support/logins";

const inputWith = (password?: string) => stepInput(() => "true", 60, { node: "a" }, password);

it("is read back from a step's stdin as it was, but for the line break of a file", () => {
  const given = [sudoPassword, `${sudoPassword}\r\n`, undefined];
  expect(given.map(inputWith).map(sudoPasswordIn)).toEqual([sudoPassword, sudoPassword, undefined]);
});

it("leaves no trace in what is digested or quoted of a step's stdin", () => {
  expect(withoutSudoPassword(inputWith(sudoPassword))).toBe(withoutSudoPassword(inputWith("another")));
  expectNoTrace(noAnswer("a", inputWith(sudoPassword).replace(/.*\n/, "")));
});

it.each([
  [{ sudoPassword: "" }, "sudoPassword: the value is empty."],
  [{ sudoPassword: `${sudoPassword}\nmore` }, "sudoPassword: the value has a line break"],
  [{ proxy: { host: "bastion", sudoPassword } }, "proxy.sudoPassword: is not a known key."],
])("is refused, and not shown, where it cannot work: %#", (ssh, problem) => {
  const report = new Report();
  checkShape(sshShape, ssh, report);
  expect(report.problems.map(formatFinding)).toEqual([expect.stringContaining(problem)]);
  expectNoTrace(JSON.stringify(report.problems));
});
