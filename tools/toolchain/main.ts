// `eval "$(npm run -s toolchain)"` gives a shell a working pulumi with all plugins.
import path from "node:path";
import { say } from "./progress";
import { describeToolchain, environmentOf, pulumiToolchain } from "./pulumi";
import { main } from "../main";

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

main(async () => {
  const toolchain = await pulumiToolchain();
  say(describeToolchain(toolchain));

  // npm has added its own folders to our PATH, so the shell's is extended rather than replaced.
  console.log(`export PATH=${quote(path.dirname(toolchain.cli))}:"$PATH"`);
  // A Pulumi that lacks nothing keeps its own home, and with it the user's logins.
  if (toolchain.plugins.every(({ origin }) => origin === "installed")) return;

  const { PATH, ...settings } = environmentOf(toolchain);
  for (const [name, value] of Object.entries(settings)) console.log(`export ${name}=${quote(value)}`);
  if (!process.env.PULUMI_BACKEND_URL) say("Next, choose where the state is kept, such as with: pulumi login file://~");
});
