// `npm run lint`
import { staticChecks } from "./checks";
import { main } from "../main";
import { Tally } from "./tally";

main(async () => {
  const tally = new Tally();
  await staticChecks(tally);
  tally.conclude();
});
