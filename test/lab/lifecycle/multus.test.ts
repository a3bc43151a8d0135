import { multus } from "../../support/sites";
import { describeLifecycle } from "./scenarios";

describeLifecycle(multus);
