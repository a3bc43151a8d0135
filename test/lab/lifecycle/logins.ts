// Logins that misbehave. Tests themselves enter a host without SSH, so only the steps notice.
import type { Host } from "../../support/lab";

const keys = "/root/.ssh/authorized_keys";
const bashrcs = ["/root/.bashrc", "/home/admin/.bashrc"];

/** Makes every login succeed without running what it was asked to. Returns what mends it. */
export async function forceCommand(host: Host): Promise<() => Promise<unknown>> {
  const edit = (expression: string) => host.run(["sed", "-i", expression, keys]);
  await edit('s/^/command="true" /');
  return () => edit('s/^command="true" //');
}

/**
 * Makes every login print before and after its command, with no newline, and with words that pass for answers.
 * Returns what mends it.
 */
export async function addGreeting(hosts: readonly Host[]): Promise<() => Promise<unknown>> {
  const greeting = `printf 'welcome, member ['\ntrap "printf '] goodbye, member ['" EXIT\n`;
  for (const host of hosts) for (const bashrc of bashrcs) await host.writeFile(bashrc, greeting);
  return () => Promise.all(hosts.map((host) => host.run(["rm", ...bashrcs])));
}
