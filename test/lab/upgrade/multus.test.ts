import { multus } from "../../support/sites";
import { describeUpgrades } from "./scenarios";

describeUpgrades(multus, { claimsCluster: true });
