import { contiv } from "../../support/sites";
import { describeLifecycle } from "./scenarios";

describeLifecycle(contiv);
