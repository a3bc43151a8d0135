// `npm run docs`
import { writeFile } from "node:fs/promises";
import { generatedFiles } from ".";
import { repoPath } from "../paths";
import compile from "../runner/compile";
import { main } from "../main";

main(async () => {
  await compile();
  for (const [file, text] of Object.entries(generatedFiles())) await writeFile(repoPath(file), text);
});
