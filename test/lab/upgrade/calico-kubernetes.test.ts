import { calicoOnKubernetes } from "../../support/sites";
import { describeUpgrades } from "./scenarios";

describeUpgrades(calicoOnKubernetes, { variant: true });
