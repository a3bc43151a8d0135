import { calicoOnEtcd } from "../../support/sites";
import { describeUpgrades } from "./scenarios";

describeUpgrades(calicoOnEtcd, { claimsCluster: true });
