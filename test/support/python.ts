import { hasPython } from "../../tools/toolchain";
import { requirement } from "./skip";

export const needsPython = requirement(hasPython(), "Python 3.11 or later on PATH as python3, with its venv module");
