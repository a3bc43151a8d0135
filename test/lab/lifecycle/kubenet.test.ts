import { mesh } from "../../support/sites";
import { describeLifecycle } from "./scenarios";

describeLifecycle(mesh);
