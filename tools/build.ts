// `npm run build`
import { main } from "./main";
import compile from "./runner/compile";

main(compile);
