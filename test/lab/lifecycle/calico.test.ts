import { calicoOnEtcd } from "../../support/sites";
import { describeLifecycle } from "./scenarios";

describeLifecycle(calicoOnEtcd);
